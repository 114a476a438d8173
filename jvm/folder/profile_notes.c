/* Steps from record to record, and looks into facts and end records only. */
#include "jvm/folder/profile_notes.h"

#include "base/memory.h"
#include "schema/hpl.h"
#include "schema/hpl1.h"

#include <stdio.h>
#include <unistd.h>

enum { MORE_FOLLOWS = 0x80, LENGTH_BITS = 28 };

/* Returns -1 if it is cut off, or too large for a length. */
static int64_t read_length(FILE *in)
{
    int64_t length = 0;
    for (int shift = 0, byte; shift < LENGTH_BITS && (byte = getc(in)) != EOF; shift += 7) {
        length |= (int64_t)(byte & ~MORE_FOLLOWS) << shift;
        if (!(byte & MORE_FOLLOWS))
            return length <= SM_HPL_RECORD_MAX ? length : -1;
    }
    return -1;
}

static bool read_bytes(FILE *in, int64_t size, sm_buffer *bytes)
{
    bytes->size = 0;
    if (size > 0)
        bytes->size = fread(sm_buffer_room(bytes, (size_t)size), 1, (size_t)size, in);
    return (int64_t)bytes->size == size;
}

static void note_record(sm_profile_notes *notes, int tag, const sm_buffer *fields)
{
    notes->has_end = tag == SM_HPL_TAG_END;
    if ((tag != SM_HPL_TAG_FACT && tag != SM_HPL_TAG_END) || fields->size == 0)
        return;
    FILE *in = sm_must(fmemopen(fields->data, fields->size, "r"));
    sm_buffer key = {0};
    read_bytes(in, read_length(in), notes->has_end ? &notes->end_cause : &key);
    if (sm_bytes_is(sm_buffer_bytes(&key), SM_HPL_KEY_GC_LOG))
        notes->names_gc_log = read_bytes(in, read_length(in), &notes->gc_log);
    else if (sm_bytes_is(sm_buffer_bytes(&key), SM_HPL_KEY_COUNTERS_LOST))
        read_bytes(in, read_length(in), &notes->counters_lost);
    sm_buffer_free(&key);
    fclose(in);
}

/* The control port can append further recordings, each with the magic number. */
static void read_records(FILE *in, int64_t limit, sm_profile_notes *notes)
{
    sm_buffer fields = {0};
    for (int tag; limit > 0 && (tag = getc(in)) != EOF; limit -= (int64_t)fields.size + 2) {
        const bool is_magic = (char)tag == *SM_HPL_MAGIC;
        notes->has_end = false;
        if (!read_bytes(in, is_magic ? SM_HPL_MAGIC_SIZE : read_length(in), &fields))
            break;
        note_record(notes, tag, &fields);
    }
    sm_buffer_free(&fields);
}

sm_profile_notes sm_profile_notes_read(int fd, int64_t limit)
{
    sm_profile_notes notes = {0};
    if (fd < 0)
        return notes;
    char head[SM_HPL_MAGIC_SIZE + 2] = "";
    const bool has_head = pread(fd, head, sizeof head, 0) == sizeof head;
    FILE *in = sm_must(fdopen(fd, "r"));
    if (has_head && memcmp(head, SM_HPL_MAGIC, SM_HPL_MAGIC_SIZE) == 0) {
        notes.is_ours = true;
        read_records(in, limit, &notes);
    } else {
        /* In version 1 our agent began with a fact, which honest-profiler never writes. */
        notes.is_ours = has_head && sm_load_be64(head + 1) == SM_HPL_FACT_ID;
    }
    fclose(in);
    return notes;
}

void sm_profile_notes_free(sm_profile_notes *notes)
{
    sm_buffer_free(&notes->gc_log);
    sm_buffer_free(&notes->counters_lost);
    sm_buffer_free(&notes->end_cause);
}
