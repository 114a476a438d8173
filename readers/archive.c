/* Archives, and all compression but gzip, through libarchive. */
#include "readers/layers.h"

#include "base/memory.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>

enum { TAR_MAGIC_AT = 257 };

struct sm_archive {
    sm_input *outer;
    struct archive *reader;
    int result;       /* of the last call to libarchive */
    size_t lent;      /* bytes of the outer input that libarchive still looks at */
    int64_t produced; /* of the current member */
    sm_bytes block;   /* unpacked, and not yet handed out */
    int64_t block_at; /* its offset in the member; beyond `produced` after a sparse file's hole */
    bool is_at_end;   /* of the current member */
    bool is_one_stream;
};

static const struct {
    const char *magic;
    int (*support)(struct archive *);
} compressions[] = {
    {"\x28\xB5\x2F\xFD", archive_read_support_filter_zstd},
    {"\x50\x2A\x4D\x18", archive_read_support_filter_zstd}, /* pzstd's first frame */
    {"\xFD\x37\x7A\x58\x5A", archive_read_support_filter_xz},
    {"BZh", archive_read_support_filter_bzip2},
    {"\x04\x22\x4D\x18", archive_read_support_filter_lz4},
};

static la_ssize_t lend_block(struct archive *reader, void *context, const void **block)
{
    (void)reader;
    sm_archive *archive = context;
    sm_input_consume(archive->outer, archive->lent);
    const sm_bytes held = sm_input_peek(archive->outer, 1);
    archive->lent = held.size;
    *block = held.data;
    return (la_ssize_t)held.size;
}

static sm_archive *new_archive(sm_input *outer)
{
    sm_archive *archive = SM_NEW(sm_archive, 1);
    archive->outer = outer;
    archive->reader = sm_must(archive_read_new());
    return archive;
}

void sm_archive_close(sm_archive *archive)
{
    archive_read_free(archive->reader);
    sm_input_consume(archive->outer, archive->lent);
    free(archive);
}

static sm_status describe_failure(const sm_archive *archive, sm_position where, sm_error *err)
{
    const char *cause = archive_error_string(archive->reader);
    if (archive_errno(archive->reader) == ENOMEM)
        return sm_fail(err, SM_SYSTEM, where, "cannot unpack: out of memory");
    return sm_fail(err, SM_DAMAGED, where, "cannot unpack any further: %.*s",
                   SM_SHOW(sm_bytes_trim(sm_bytes_of(cause ? cause : "the data is cut off"))));
}

/* archive_read_data would drop what it had gathered on meeting a cut, so blocks are taken singly.
 */
static bool take_block(sm_archive *archive)
{
    if (archive->result < ARCHIVE_WARN)
        return false;
    const void *data = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    const int result = archive_read_data_block(archive->reader, &data, &size, &offset);
    if (result != ARCHIVE_OK && result != ARCHIVE_EOF)
        return false;
    archive->is_at_end = result == ARCHIVE_EOF;
    archive->block = (sm_bytes){data, archive->is_at_end ? 0 : size};
    archive->block_at = offset;
    return true;
}

static size_t read_data(void *context, char *into, size_t room, sm_error *err)
{
    sm_archive *archive = context;
    while (archive->block.size == 0 && archive->block_at <= archive->produced) {
        if (archive->is_at_end)
            return 0;
        if (!take_block(archive)) {
            /* A member has a name of its own, which the loader puts in. */
            const char *path = archive->is_one_stream ? archive->outer->path : NULL;
            describe_failure(archive, (sm_position){path, archive->produced, 0}, err);
            return 0;
        }
    }
    const int64_t hole = archive->block_at - archive->produced;
    const size_t held = hole > 0 ? (size_t)hole : archive->block.size;
    const size_t given = held < room ? held : room;
    if (hole > 0) {
        memset(into, 0, given);
    } else {
        memcpy(into, archive->block.data, given);
        archive->block = sm_bytes_from(archive->block, given);
    }
    archive->produced += (int64_t)given;
    return given;
}

static size_t compression_of(sm_bytes head)
{
    size_t row = 0;
    while (row < SM_COUNT_OF(compressions) && !sm_bytes_starts(head, compressions[row].magic))
        row++;
    return row;
}

static bool compression_recognises(sm_bytes head)
{
    if (sm_bytes_starts(head, "BZh")) /* which could as well start a text */
        return sm_bytes_starts(sm_bytes_from(head, 4), "1AY&SY");
    return compression_of(head) < SM_COUNT_OF(compressions);
}

static sm_feed compression_open(sm_input *outer)
{
    sm_archive *archive = new_archive(outer);
    archive->is_one_stream = true;
    const size_t row = compression_of(sm_input_peek(outer, SM_LAYER_HEAD));
    /* A warning here means that libarchive would run another program to do the work. */
    if (row == SM_COUNT_OF(compressions) ||
        compressions[row].support(archive->reader) != ARCHIVE_OK) {
        archive_set_error(archive->reader, EINVAL, "libarchive was built without this compression");
        archive->result = ARCHIVE_FATAL;
        return (sm_feed){read_data, archive};
    }
    struct archive_entry *entry;
    archive_read_support_format_raw(archive->reader);
    archive->result = archive_read_open(archive->reader, archive, NULL, lend_block, NULL);
    if (archive->result == ARCHIVE_OK)
        archive->result = archive_read_next_header(archive->reader, &entry);
    return (sm_feed){read_data, archive};
}

static void compression_close(sm_feed feed)
{
    sm_archive_close(feed.context);
}

const sm_layer sm_layer_compression = {compression_recognises, compression_open, compression_close};

bool sm_is_archive(sm_bytes head)
{
    const sm_bytes tar_magic = sm_bytes_from(head, TAR_MAGIC_AT);
    const bool is_tar = sm_bytes_equal(sm_bytes_head(tar_magic, 6), SM_BYTES("ustar\0")) ||
                        sm_bytes_equal(sm_bytes_head(tar_magic, 8), SM_BYTES("ustar  \0"));
    return is_tar || sm_bytes_starts(head, "PK\x03\x04") || sm_bytes_starts(head, "PK\x05\x06");
}

sm_archive *sm_archive_open(sm_input *outer)
{
    sm_archive *archive = new_archive(outer);
    archive_read_support_format_tar(archive->reader);
    archive_read_support_format_zip_streamable(archive->reader);
    archive_read_set_options(archive->reader, "tar:read_concatenated_archives");
    archive->result = archive_read_open(archive->reader, archive, NULL, lend_block, NULL);
    return archive;
}

static sm_status read_header(sm_archive *archive, sm_member *member, sm_error *err)
{
    *member = (sm_member){NULL, false, {read_data, archive}};
    archive->produced = archive->block_at = 0;
    archive->block.size = 0;
    archive->is_at_end = false;
    struct archive_entry *entry = NULL;
    while (archive->result >= ARCHIVE_WARN && archive->result != ARCHIVE_RETRY &&
           (!entry || archive_entry_filetype(entry) == AE_IFDIR)) {
        archive->result = archive_read_next_header(archive->reader, &entry);
        if (archive->result == ARCHIVE_EOF)
            return SM_OK;
    }
    if (archive->result < ARCHIVE_WARN || archive->result == ARCHIVE_RETRY || !entry)
        return describe_failure(archive, SM_IN_FILE(archive->outer->path), err);
    member->name = archive_entry_pathname(entry);
    member->name = member->name ? member->name : archive_entry_pathname_utf8(entry);
    member->name = member->name ? member->name : "(unreadable name)";
    member->is_file = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry);
    if (archive_entry_is_encrypted(entry))
        return sm_fail(err, SM_MALFORMED, SM_IN_FILE(archive->outer->path),
                       "%s is encrypted; unpack the archive first", member->name);
    return SM_OK;
}

/* libarchive converts names to the thread's character set, and loses those that do not fit. */
sm_status sm_archive_next(sm_archive *archive, sm_member *member, sm_error *err)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t usual = uselocale(utf8);
    const sm_status status = read_header(archive, member, err);
    uselocale(usual);
    if (utf8)
        freelocale(utf8);
    return status;
}
