#include "tests/fuzz/settings.h"

#include "base/limit.h"
#include "cli/commands/command.h"

#include <sys/mman.h>
#include <unistd.h>

bool sm_fuzz_rules(sm_bytes input)
{
    sm_output file = {.fd = memfd_create("rules", 0)};
    sm_output_write(&file, input);
    if (file.fd < 0 || sm_output_finish(&file) != 0)
        abort();
    sm_limit_row limits[SM_LIMIT_COUNT]; /* a file may change them */
    memcpy(limits, sm_limits, sizeof limits);
    sm_short argument = sm_format("--rules=/proc/self/fd/%d", file.fd);
    char *const arguments[] = {argument.text};
    sm_options options;
    sm_error err;
    const sm_status status = sm_options_parse(&options, &sm_command_check, 1, arguments, &err);
    sm_options_free(&options);
    memcpy(sm_limits, limits, sizeof limits);
    close(file.fd);
    return status == SM_OK;
}
