#include "readers/hpl/v1/record.h"

#include <inttypes.h>

enum { ID_END = 9, LENGTH_SIZE = 4 };

static sm_status parse_sample(sm_bytes bytes, sm_hpl_record *record, sm_position where,
                              sm_error *err)
{
    const sm_status status = sm_hpl_parse_sample(bytes, record);
    if (status != SM_DAMAGED)
        return status;
    if (record->depth < SM_HPL_LOWEST_DEPTH)
        return sm_fail(err, SM_DAMAGED, where, "a sample has the depth %" PRId32, record->depth);
    return sm_fail(err, SM_DAMAGED, where, "a sample's time is out of range");
}

/* Parses the id and then one string for each of `texts`; those that are NULL are not wanted. */
static sm_status parse_texts(sm_bytes bytes, sm_hpl_record *record, sm_bytes *const *texts,
                             size_t count, sm_position where, sm_error *err)
{
    record->size = ID_END;
    for (size_t i = 0; i < count; i++) {
        record->size += LENGTH_SIZE;
        if (bytes.size < record->size)
            return SM_TRUNCATED;
        const char *text = bytes.data + record->size;
        const uint32_t length = sm_load_be32(text - LENGTH_SIZE);
        if (length > SM_HPL_STRING_MAX)
            return sm_fail(err, SM_DAMAGED, where, "name length %" PRIu32 " exceeds %d", length,
                           SM_HPL_STRING_MAX);
        record->size += length;
        if (texts[i])
            *texts[i] = (sm_bytes){text, length};
    }
    record->id = sm_load_be64(bytes.data + 1);
    return bytes.size < record->size ? SM_TRUNCATED : SM_OK;
}

static sm_status parse_definition(sm_bytes bytes, sm_hpl_record *record, sm_position where,
                                  sm_error *err)
{
    sm_bytes *const thread[] = {&record->name};
    sm_bytes *const method[] = {&record->file, &record->owner, &record->name};
    sm_bytes *const signed_method[] = {&record->file, &record->owner,     NULL,
                                       &record->name, &record->signature, NULL};
    record->signature = SM_BYTES("");
    if (record->tag == SM_HPL_THREAD)
        return parse_texts(bytes, record, thread, SM_COUNT_OF(thread), where, err);
    if (record->tag == SM_HPL_METHOD)
        return parse_texts(bytes, record, method, SM_COUNT_OF(method), where, err);
    return parse_texts(bytes, record, signed_method, SM_COUNT_OF(signed_method), where, err);
}

sm_status sm_hpl_parse(sm_bytes bytes, sm_hpl_record *record, sm_position where, sm_error *err)
{
    const char *at = bytes.data;
    record->tag = (unsigned char)at[0];
    if (sm_hpl_is_sample(record->tag))
        return parse_sample(bytes, record, where, err);
    if (sm_hpl_is_frame(record->tag)) {
        record->size = record->tag == SM_HPL_FRAME ? SM_HPL_FRAME_SIZE : SM_HPL_LINE_FRAME_SIZE;
        if (bytes.size < record->size)
            return SM_TRUNCATED;
        record->bytecode = (int32_t)sm_load_be32(at + 1);
        record->line = record->tag == SM_HPL_FRAME ? 0 : (int32_t)sm_load_be32(at + 5);
        record->id = sm_load_be64(at + record->size - 8);
        return SM_OK;
    }
    if (sm_hpl_is_method(record->tag) || record->tag == SM_HPL_THREAD)
        return parse_definition(bytes, record, where, err);
    return sm_fail(err, SM_DAMAGED, where, "unknown record type %d", record->tag);
}
