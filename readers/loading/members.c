#include "readers/loading/members.h"

#include "model/merge.h"
#include "readers/report/folder.h"

enum { SKIPS_NAMED = 3 };

typedef struct sm_member_folder {
    bool is_report, has_pprof;
    SM_ARRAY(sm_profile *) waiting; /* parts that a report would not need */
} folder;

static const char *path_of(const sm_profile *part)
{
    return part->sources.items[0].path;
}

static folder *folder_of(sm_members *members, const char *path)
{
    const uint32_t id = sm_intern(&members->folder_names, sm_path_folder(sm_bytes_of(path)));
    SM_EXTEND(&members->folders, (size_t)id + 1);
    return &members->folders.items[id];
}

void sm_members_note_report(sm_members *members, const char *path)
{
    folder_of(members, path)->is_report = true;
}

static sm_status add_part(sm_members *members, sm_profile *part, sm_error *err)
{
    const sm_source *source = &part->sources.items[0];
    if (part->sources.count > 1 || source->format || source->damage)
        return sm_profile_merge(members->whole, part, err);
    if (++members->skipped <= SKIPS_NAMED)
        sm_buffer_printf(&members->skipped_names, "%s%.*s", members->skipped > 1 ? ", " : "",
                         SM_SHOW(sm_path_name(sm_bytes_of(source->path))));
    if (members->skipped == 1)
        members->first_skipped = part;
    else
        sm_profile_free(part);
    return SM_OK;
}

static void drop_unneeded(folder *in)
{
    size_t kept = 0;
    for (size_t i = 0; i < in->waiting.count; i++) {
        sm_profile *part = in->waiting.items[i];
        if (in->is_report &&
            (in->has_pprof || sm_report_file_of(path_of(part)) != SM_REPORT_FILE_COLLAPSED))
            sm_profile_free(part);
        else
            in->waiting.items[kept++] = part;
    }
    in->waiting.count = kept;
}

sm_status sm_members_take(void *context, sm_profile *part, sm_error *err)
{
    sm_members *members = context;
    if (part->sources.count == 0) {
        sm_profile_free(part);
        return SM_OK;
    }
    const sm_report_file file = sm_report_file_of(path_of(part));
    if (file == SM_NOT_OF_REPORT)
        return add_part(members, part, err);
    folder *in = folder_of(members, path_of(part));
    const bool waits = file == SM_REPORT_FILE_FOR_PEOPLE || file == SM_REPORT_FILE_COLLAPSED;
    in->has_pprof |= file == SM_REPORT_FILE_PPROF;
    if (waits)
        SM_PUSH(&in->waiting, part);
    drop_unneeded(in);
    return waits ? SM_OK : add_part(members, part, err);
}

static sm_status add_skipped(sm_members *members, const char *archive, const sm_origin *origin,
                             sm_error *err)
{
    sm_profile *first = members->first_skipped;
    members->first_skipped = NULL;
    if (members->skipped == 1)
        return sm_profile_merge(members->whole, first, err);
    sm_profile_free(first);
    if (members->skipped > 1)
        sm_skip_file(
            members->whole, archive, origin,
            sm_arena_printf(&members->whole->arena,
                            "%s members that are empty, of no known format or no plain files: %s%s",
                            sm_format_count(members->skipped).text,
                            sm_buffer_text(&members->skipped_names),
                            members->skipped > SKIPS_NAMED ? ", …" : ""));
    return SM_OK;
}

sm_status sm_members_close(sm_members *members, sm_status status, const char *archive,
                           const sm_origin *origin, sm_error *err)
{
    for (size_t at = 0; at < members->folders.count; at++) {
        folder *in = &members->folders.items[at];
        drop_unneeded(in);
        for (size_t i = 0; i < in->waiting.count; i++) {
            if (status == SM_OK)
                status = add_part(members, in->waiting.items[i], err);
            else
                sm_profile_free(in->waiting.items[i]);
        }
        SM_RELEASE(&in->waiting);
    }
    if (status == SM_OK)
        status = add_skipped(members, archive, origin, err);
    sm_profile_free(members->first_skipped);
    SM_RELEASE(&members->folders);
    sm_strings_free(&members->folder_names);
    sm_buffer_free(&members->skipped_names);
    return status;
}
