#include "readers/pprof/file.h"

sm_status sm_pprof_string(const sm_pprof *file, int64_t index, uint32_t *id, sm_error *err)
{
    if ((uint64_t)index >= file->strings.count)
        return sm_fail(err, SM_MALFORMED, file->where,
                       "string index %lld is out of range: the table has %zu", (long long)index,
                       file->strings.count);
    *id = file->strings.items[index];
    return SM_OK;
}

sm_status sm_pprof_text(const sm_pprof *file, int64_t index, sm_bytes *text, sm_error *err)
{
    uint32_t id;
    SM_TRY(sm_pprof_string(file, index, &id, err));
    *text = sm_stacks_text(&file->out->profile->stacks, id);
    return SM_OK;
}

sm_status sm_pprof_each(sm_pprof *file, uint32_t field,
                        sm_status (*use)(void *context, const void *entry, sm_error *err),
                        void *context, sm_error *err)
{
    const ProtobufCMessageDescriptor *type =
        protobuf_c_message_descriptor_get_field(&pprof__profile__descriptor, field)->descriptor;
    sm_decoder decoder = {.path = file->decoder.path, .file = file->decoder.file};
    sm_status status = SM_OK;
    sm_bytes rest = decoder.file;
    for (sm_bytes found; status == SM_OK && sm_take_block(&rest, field, &found);) {
        file->where = sm_decoder_position(&decoder, found);
        ProtobufCMessage *entry;
        status = sm_decode(&decoder, type, found, &entry, err);
        if (status == SM_OK)
            status = use(context, entry, err);
        sm_decoder_release(&decoder);
    }
    sm_decoder_free(&decoder);
    return status;
}
