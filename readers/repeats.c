#include "readers/repeats.h"

#include "base/intern.h"
#include "readers/reader.h"

/* For each key, the first source that had it. Empty when zeroed. */
typedef struct catalogue {
    sm_strings keys;
    SM_ARRAY(const sm_source *) firsts;
    sm_buffer key; /* the one in hand */
} catalogue;

static const sm_source **first_with_key(catalogue *all)
{
    const uint32_t id = sm_intern(&all->keys, sm_buffer_bytes(&all->key));
    all->key.size = 0;
    SM_EXTEND(&all->firsts, (size_t)id + 1);
    return &all->firsts.items[id];
}

static size_t name_start(const sm_source *source)
{
    return sm_path_folder(sm_bytes_of(source->path)).size;
}

/* The members of an archive share its inode, so their names tell them apart. */
static const sm_source **first_of_file(catalogue *all, const sm_source *source)
{
    sm_buffer_printf(&all->key, "file %llu %llu %lld %s", (unsigned long long)source->device,
                     (unsigned long long)source->inode, (long long)source->bytes,
                     source->path + name_start(source));
    return first_with_key(all);
}

/* "run/app" for both "run/app.hpl.gz" and "run/app.pb.gz". */
static const sm_source **first_of_stem(catalogue *all, const sm_source *source)
{
    sm_bytes stem = sm_bytes_of(source->path);
    sm_bytes_drop(&stem, ".gz");
    const size_t dot = sm_bytes_find_last(stem, '.');
    stem = sm_bytes_head(stem, dot > name_start(source) ? dot : stem.size);
    sm_buffer_printf(&all->key, "stem %u %.*s", (unsigned)source->argument, SM_SHOW(stem));
    return first_with_key(all);
}

static bool is_conversion(const sm_source *source)
{
    return strcmp(source->format, "pprof") == 0 || strcmp(source->format, "collapsed") == 0;
}

void sm_warn_of_repeats(sm_profile *profile)
{
    catalogue all = {0};
    const sm_source *sources = profile->sources.items;
    for (uint32_t i = 0; i < profile->sources.count; i++) {
        if (!sources[i].format || is_conversion(&sources[i]))
            continue;
        const sm_source **origin = first_of_stem(&all, &sources[i]);
        *origin = *origin ? *origin : &sources[i];
    }
    for (uint32_t i = 0; i < profile->sources.count; i++) {
        const sm_source *source = &sources[i];
        /* GC logs are compared by their events, which finds copies too. */
        if (!source->format || sm_is_gc_format(source->format))
            continue;
        const sm_source **first = first_of_file(&all, source);
        *first = *first ? *first : source;
        if (source->inode != 0 && (*first)->argument != source->argument)
            sm_source_warn(profile, i, SM_NOWHERE, "it is given twice, and counted twice");
        const sm_source *origin = is_conversion(source) ? *first_of_stem(&all, source) : NULL;
        if (origin)
            sm_source_warn(profile, i, SM_NOWHERE,
                           "it seems to be converted from %s, and both are counted; to count one, "
                           "name it as the INPUT",
                           origin->path + name_start(origin));
    }
    sm_strings_free(&all.keys);
    SM_RELEASE(&all.firsts);
    sm_buffer_free(&all.key);
}
