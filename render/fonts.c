#include "render/fonts.h"

#include "base/memory.h"
#include "base/os/system.h"
#include "base/text/buffer.h"

#include <dirent.h>
#include <fontconfig/fontconfig.h>
#include <pthread.h>

/* File by file, because fontconfig wants to write a cache for any folder that it is given. */
static void add_files(FcConfig *configuration, const char *folder, DIR *listing)
{
    sm_buffer path = {0};
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        path.size = 0;
        sm_buffer_printf(&path, "%s/%s", folder, entry->d_name);
        const FcChar8 *file = (const FcChar8 *)sm_buffer_text(&path);
        if (sm_bytes_ends(sm_bytes_of(entry->d_name), ".ttf"))
            FcConfigAppFontAddFile(configuration, file);
        if (sm_bytes_ends(sm_bytes_of(entry->d_name), ".conf"))
            FcConfigParseAndLoad(configuration, file, FcTrue);
    }
    sm_buffer_free(&path);
}

static void load_fonts(void)
{
    char program_folder[PATH_MAX];
    if (!sm_program_folder(program_folder))
        return;
    sm_buffer folder = {0};
    sm_buffer_printf(&folder, "%s/../share/stackmill/fonts", program_folder);
    DIR *listing = opendir(sm_buffer_text(&folder));
    if (listing) {
        FcConfig *configuration = sm_must(FcConfigCreate());
        add_files(configuration, sm_buffer_text(&folder), listing);
        FcConfigSetCurrent(configuration);
        FcConfigDestroy(configuration);
        closedir(listing);
    }
    sm_buffer_free(&folder);
}

void sm_use_bundled_fonts(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_fonts);
}
