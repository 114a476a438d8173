#include "readers/io/archive.h"

#include "base/memory.h"
#include "base/text/format.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>

struct sm_archive {
    sm_input *outer;
    size_t lent; /* of the bytes that `outer` holds, those that libarchive has been shown */
    /* The present one of the archives that are joined end to end: */
    struct archive *reader;
    int result;      /* of the last call to libarchive */
    int64_t start;   /* in `outer` */
    int64_t entries; /* so far, with folders */
    /* The present member: */
    int64_t produced;
    sm_bytes block;   /* unpacked, and not yet handed out */
    int64_t block_at; /* its offset; beyond `produced` after a sparse file's hole */
    bool is_at_end;
};

static struct archive *new_reader(void)
{
    struct archive *reader = sm_must(archive_read_new());
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip_streamable(reader);
    return reader;
}

bool sm_is_archive(sm_bytes head)
{
    /* libarchive takes zeros for an empty tar archive, but a truncated log starts with them too. */
    if (head.size == 0 || head.data[0] == '\0')
        return false;
    struct archive *reader = new_reader();
    const bool is_known = archive_read_open_memory(reader, head.data, head.size) == ARCHIVE_OK;
    archive_read_free(reader);
    return is_known;
}

/* Consumes only what libarchive has used, so that the rest is there when it stops. */
static void catch_up(sm_archive *archive)
{
    const int64_t used =
        archive->start + archive_filter_bytes(archive->reader, -1) - archive->outer->offset;
    const size_t size = used <= 0 ? 0 : (size_t)used < archive->lent ? (size_t)used : archive->lent;
    sm_input_consume(archive->outer, size);
    archive->lent -= size;
}

static la_ssize_t lend_block(struct archive *reader, void *context, const void **block)
{
    (void)reader;
    sm_archive *archive = context;
    catch_up(archive);
    const sm_bytes fresh =
        sm_bytes_from(sm_input_peek(archive->outer, archive->lent + 1), archive->lent);
    archive->lent += fresh.size;
    *block = fresh.data;
    return (la_ssize_t)fresh.size;
}

static void start_archive(sm_archive *archive, sm_input *outer)
{
    archive_read_free(archive->reader);
    *archive = (sm_archive){.outer = outer, .reader = new_reader(), .start = outer->offset};
    archive->result = archive_read_open(archive->reader, archive, NULL, lend_block, NULL);
}

sm_archive *sm_archive_open(sm_input *outer)
{
    sm_archive *archive = SM_NEW(sm_archive, 1);
    start_archive(archive, outer);
    return archive;
}

void sm_archive_close(sm_archive *archive)
{
    archive_read_free(archive->reader);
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

/* archive_read_data would drop what it had gathered before a cut, so blocks are taken singly. */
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
            describe_failure(archive, (sm_position){NULL, archive->produced, 0}, err);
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

/* Read as a stream, a zip archive ends where its index begins, and libarchive passes over any
 * member whose header is damaged. So this goes on to the index's last record, which counts the
 * members. */
static sm_status count_listed_members(sm_input *in, int64_t *count, sm_error *err)
{
    enum { RECORD_SIZE = 22, COUNT_AT = 10, COMMENT_SIZE_AT = 20 };
    sm_bytes held;
    while ((held = sm_input_peek(in, RECORD_SIZE)).size >= RECORD_SIZE &&
           !sm_bytes_starts(held, "PK\x05\x06"))
        sm_input_consume(in, 1);
    if (held.size < RECORD_SIZE)
        return sm_fail(err, SM_DAMAGED, sm_input_position(in),
                       "the index after the zip archive's last member is cut off or damaged");
    const unsigned char *record = (const unsigned char *)held.data;
    /* All ones mean that the true count is in a record of Zip64's. */
    *count = record[COUNT_AT] + 256 * record[COUNT_AT + 1];
    *count = *count == UINT16_MAX ? 0 : *count;
    const size_t comment_size = record[COMMENT_SIZE_AT] + 256u * record[COMMENT_SIZE_AT + 1];
    return sm_input_take(in, RECORD_SIZE + comment_size, &held, err);
}

/* Whether an archive whose members have ended is whole. */
static sm_status check_end(sm_archive *archive, sm_error *err)
{
    sm_input *outer = archive->outer;
    catch_up(archive);
    if ((archive_format(archive->reader) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_ZIP) {
        if (outer->offset > archive->start + archive_read_header_position(archive->reader))
            return SM_OK;
        return sm_fail(err, SM_TRUNCATED, sm_input_position(outer),
                       "the tar archive has no end mark, so it seems to be cut off");
    }
    int64_t listed;
    SM_TRY(count_listed_members(outer, &listed, err));
    if (listed <= archive->entries)
        return SM_OK;
    return sm_fail(err, SM_DAMAGED, sm_input_position(outer),
                   "the zip archive lists %s, but only %s could be found",
                   sm_format_counted(listed, "member").text,
                   sm_format_count(archive->entries).text);
}

/* Leaves the result at ARCHIVE_EOF unless another archive is joined on. */
static sm_status start_next_archive(sm_archive *archive, sm_error *err)
{
    SM_TRY(check_end(archive, err));
    const sm_bytes head = sm_peek_past_padding(archive->outer);
    if (sm_is_archive(head)) {
        start_archive(archive, archive->outer);
    } else if (head.size > 0) {
        const sm_position end = sm_input_position(archive->outer);
        return sm_fail(err, SM_DAMAGED, end,
                       "the archive ends here, and what follows it (%s) is no archive and was not "
                       "read",
                       sm_format_counted(sm_input_drain(archive->outer), "byte").text);
    }
    return SM_OK;
}

/* `*entry` is NULL after the last. */
static sm_status next_entry(sm_archive *archive, struct archive_entry **entry, sm_error *err)
{
    while (archive->result == ARCHIVE_OK || archive->result == ARCHIVE_WARN) {
        archive->result = archive_read_next_header(archive->reader, entry);
        if (archive->result == ARCHIVE_EOF) {
            SM_TRY(start_next_archive(archive, err));
        } else if (archive->result == ARCHIVE_OK || archive->result == ARCHIVE_WARN) {
            archive->entries++;
            if (archive_entry_filetype(*entry) != AE_IFDIR)
                return SM_OK;
        }
    }
    *entry = NULL;
    if (archive->result == ARCHIVE_EOF)
        return SM_OK;
    catch_up(archive);
    return describe_failure(archive, sm_input_position(archive->outer), err);
}

static sm_status read_header(sm_archive *archive, sm_member *member, sm_error *err)
{
    *member = (sm_member){NULL, false, {read_data, archive}};
    archive->produced = archive->block_at = 0;
    archive->block.size = 0;
    archive->is_at_end = false;
    struct archive_entry *entry;
    SM_TRY(next_entry(archive, &entry, err));
    if (!entry)
        return SM_OK;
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
