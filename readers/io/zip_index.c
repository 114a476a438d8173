#include "readers/io/zip_index.h"

enum { ENTRY, END, SIGNATURE, END_64, LOCATOR_64, RECORD_COUNT };

/* A record is a fixed part, and as many more bytes as the 16-bit lengths within that say. */
static const struct {
    const char *magic;
    size_t fixed, lengths_at, lengths;
} records[RECORD_COUNT] = {
    [ENTRY] = {"PK\x01\x02", 46, 28, 3},     [END] = {"PK\x05\x06", 22, 20, 1},
    [SIGNATURE] = {"PK\x05\x05", 6, 4, 1},   [END_64] = {"PK\x06\x06", 12, 4, 1},
    [LOCATOR_64] = {"PK\x06\x07", 20, 0, 0},
};

/* RECORD_COUNT if `text` starts none. */
static size_t kind_of(sm_bytes text)
{
    size_t kind = 0;
    while (kind < RECORD_COUNT && !sm_bytes_starts(text, records[kind].magic))
        kind++;
    return kind;
}

static size_t size_of(size_t kind, sm_bytes record)
{
    size_t size = records[kind].fixed;
    for (size_t i = 0; i < records[kind].lengths && record.size >= records[kind].fixed; i++) {
        const char *length = record.data + records[kind].lengths_at + 2 * i;
        size += (unsigned char)length[0] + 256u * (unsigned char)length[1];
    }
    return size;
}

sm_status sm_take_zip_index(sm_input *in, int64_t *entries, sm_error *err)
{
    /* A signing block may stand before it. */
    for (sm_bytes held; (held = sm_input_peek(in, 4)).size > 0;) {
        const size_t kind = kind_of(held);
        if (kind == ENTRY || kind == END || kind == END_64)
            break;
        sm_input_consume(in, 1);
    }
    *entries = 0;
    for (size_t kind = ENTRY; kind != END; *entries += kind == ENTRY) {
        const sm_bytes held = sm_input_peek(in, records[ENTRY].fixed);
        kind = kind_of(held);
        const size_t size = kind < RECORD_COUNT ? size_of(kind, held) : 0;
        if (size == 0 || sm_input_peek(in, size).size < size)
            return sm_fail(err, SM_DAMAGED, sm_input_position(in),
                           "the index after the zip archive's last member is cut off or damaged");
        sm_input_consume(in, size);
    }
    return SM_OK;
}
