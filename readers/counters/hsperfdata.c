/* hsperfdata: the JVM's counters as it keeps them in memory, and -XX:+PerfDataSaveToFile saves
 * them. */
#include "schema/hsperfdata.h"
#include "readers/counters/jvm_snapshot.h"

static const char magic[] = "\xCA\xFE\xC0\xC0";

enum { MAJOR_VERSION = 2, KIND_CUMULATIVE = 2 };

typedef struct file {
    sm_input *in;
    bool is_little;
    sm_jvm_snapshot snapshot;
} file;

static uint32_t load32(const file *f, const char *at)
{
    return f->is_little ? __builtin_bswap32(sm_load_be32(at)) : sm_load_be32(at);
}

static int64_t load64(const file *f, const char *at)
{
    return (int64_t)(f->is_little ? __builtin_bswap64(sm_load_be64(at)) : sm_load_be64(at));
}

static sm_bytes up_to_nul(sm_bytes text)
{
    return sm_bytes_take_until(&text, '\0');
}

static sm_status read_entry(file *f, sm_error *err)
{
    const sm_position where = sm_input_position(f->in);
    sm_bytes entry = sm_input_peek(f->in, SM_HSPERFDATA_ENTRY_SIZE);
    const uint32_t size =
        entry.size >= SM_HSPERFDATA_ENTRY_SIZE ? load32(f, entry.data) : SM_HSPERFDATA_ENTRY_SIZE;
    if (size < SM_HSPERFDATA_ENTRY_SIZE)
        return sm_fail(err, SM_DAMAGED, where, "an entry is shorter than its own header");
    SM_TRY(sm_input_take(f->in, size, &entry, err));
    const uint32_t name_at = load32(f, entry.data + SM_HSPERFDATA_NAME),
                   data_at = load32(f, entry.data + SM_HSPERFDATA_DATA);
    const bool is_number =
        entry.data[SM_HSPERFDATA_TYPE] == 'J' && load32(f, entry.data + SM_HSPERFDATA_VECTOR) == 0;
    if (name_at < SM_HSPERFDATA_ENTRY_SIZE || name_at >= data_at ||
        data_at > size - (is_number ? 8 : 0))
        return sm_fail(err, SM_DAMAGED, where, "an entry's name or value lies outside it");
    const sm_bytes name = up_to_nul(sm_bytes_from(sm_bytes_head(entry, data_at), name_at));
    if (!is_number) {
        sm_jvm_snapshot_add_text(&f->snapshot, name, up_to_nul(sm_bytes_from(entry, data_at)));
        return SM_OK;
    }
    const sm_jvm_counter counter = {.value = load64(f, entry.data + data_at),
                                    .unit = (unsigned char)entry.data[SM_HSPERFDATA_UNIT],
                                    .is_cumulative =
                                        entry.data[SM_HSPERFDATA_KIND] == KIND_CUMULATIVE};
    return sm_jvm_snapshot_add(&f->snapshot, name, counter, err);
}

static sm_status read_entries(file *f, sm_error *err)
{
    const sm_position start = sm_input_position(f->in);
    sm_bytes header;
    SM_TRY(sm_input_take(f->in, SM_HSPERFDATA_HEADER_SIZE, &header, err));
    if (!sm_bytes_starts(header, magic))
        return sm_fail(err, SM_MALFORMED, start, "it does not start as an hsperfdata file does");
    if (header.data[SM_HSPERFDATA_MAJOR] != MAJOR_VERSION)
        return sm_fail(err, SM_MALFORMED, start, "hsperfdata version %d is not known; only %d is",
                       (unsigned char)header.data[SM_HSPERFDATA_MAJOR], MAJOR_VERSION);
    f->is_little = header.data[SM_HSPERFDATA_BYTE_ORDER] == 1;
    const uint32_t first = load32(f, header.data + SM_HSPERFDATA_FIRST_ENTRY);
    const uint32_t count = load32(f, header.data + SM_HSPERFDATA_ENTRY_COUNT);
    if (first < SM_HSPERFDATA_HEADER_SIZE)
        return sm_fail(err, SM_MALFORMED, start, "the first entry lies within the header");
    SM_TRY(sm_input_take(f->in, first - SM_HSPERFDATA_HEADER_SIZE, &header, err));
    for (uint32_t i = 0; i < count; i++)
        SM_TRY(read_entry(f, err));
    return SM_OK;
}

static sm_status hsperfdata_read(sm_input *in, sm_sink *out, sm_error *err)
{
    file f = {.in = in, .snapshot = {.out = out}};
    return sm_jvm_snapshot_close(&f.snapshot, read_entries(&f, err), err);
}

static sm_bid hsperfdata_bid(sm_bytes head)
{
    return sm_bytes_starts(head, magic) ? SM_BID_CERTAIN : SM_BID_NO;
}

const sm_reader sm_reader_hsperfdata = {.name = "hsperfdata",
                                        .description = "the JVM's counters in their binary file",
                                        .bid = hsperfdata_bid,
                                        .read = hsperfdata_read};
