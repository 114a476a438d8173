#include "agent/native/library.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/native/image.h"
#include "agent/system.h"

static sm_eh_frame find_eh_frame(const struct dl_phdr_info *info)
{
    sm_eh_frame table = {.index = sm_image_segment(info, PT_GNU_EH_FRAME)};
    uintptr_t first, last;
    if (sm_eh_frame_locate(table.index, &first, &last)) {
        const sm_dwarf_bytes memory = sm_image_from(info, first);
        sm_dwarf_cursor in = sm_dwarf_at(memory, last);
        table.entries = sm_first_bytes(memory, last - first + 4 + sm_dwarf_unsigned(&in, 4));
    }
    return table;
}

/* Copies `bytes` to `*room`, and moves that on. */
static sm_dwarf_bytes copy_bytes(sm_dwarf_bytes bytes, unsigned char **room)
{
    if (bytes.size > 0)
        memcpy(*room, bytes.data, bytes.size);
    bytes.data = *room;
    *room += bytes.size;
    return bytes;
}

/* The program itself has no name in the list. */
static const char *path_of(const struct dl_phdr_info *info)
{
    const char *program = (char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    if (info->dlpi_name && *info->dlpi_name)
        return info->dlpi_name;
    return program ? program : "";
}

/* A library that was unpacked from a jar has a file name that differs from run to run. */
static void name_library(sm_library *library, const struct dl_phdr_info *info)
{
    const char *path = path_of(info), *slash = strrchr(path, '/');
    const sm_dwarf_bytes strings = sm_image_table(info, DT_STRTAB);
    const uint64_t soname = sm_image_value(info, DT_SONAME);
    strncpy(library->path, path, sizeof library->path - 1);
    if (soname > 0 && soname < strings.size)
        strncpy(library->name, (const char *)strings.data + soname,
                (size_t)sm_lesser(NAME_MAX, (int64_t)(strings.size - soname)));
    if (!*library->name || strchr(library->name, '/'))
        strncpy(library->name, slash ? slash + 1 : path, NAME_MAX);
}

sm_library *sm_library_copy(const struct dl_phdr_info *info, uintptr_t permanent_code)
{
    uintptr_t begin = 0, end = 0;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            begin = end ? begin : info->dlpi_addr + segment->p_vaddr;
            end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
        }
    }
    const sm_eh_frame table = find_eh_frame(info);
    const bool needs_copy = permanent_code < begin || permanent_code >= end;
    const size_t size =
        sizeof(sm_library) + (needs_copy ? table.index.size + table.entries.size : 0);
    sm_library *library = end > begin ? sm_map_memory_to_fill(size) : NULL;
    if (!library)
        return NULL;
    unsigned char *room = (unsigned char *)(library + 1);
    library->code_begin = begin;
    library->code_end = end;
    library->eh_frame = table;
    if (needs_copy) {
        library->eh_frame.index = copy_bytes(table.index, &room);
        library->eh_frame.entries = copy_bytes(table.entries, &room);
    }
    library->base = info->dlpi_addr;
    library->headers = info->dlpi_phdr;
    library->first_segment = sm_image_header(info, PT_LOAD);
    library->index_segment = sm_image_header(info, PT_GNU_EH_FRAME);
    library->mapped_size = size;
    name_library(library, info);
    return library;
}

bool sm_library_is(const sm_library *library, const struct dl_phdr_info *info)
{
    if (library->headers != info->dlpi_phdr || strcmp(library->path, path_of(info)) != 0)
        return false;
    const sm_dwarf_bytes ours = library->eh_frame.index;
    const sm_dwarf_bytes theirs = sm_image_segment(info, PT_GNU_EH_FRAME);
    return ours.size == theirs.size &&
           (ours.size == 0 || memcmp(ours.data, theirs.data, ours.size) == 0);
}

/* Only a hash table tells how many dynamic symbols there are. In GNU's, the chain of the highest
 * bucket ends at the last one. */
static size_t count_dynamic_symbols(const struct dl_phdr_info *info)
{
    sm_dwarf_cursor in = {.rest = sm_image_table(info, DT_HASH)};
    if (in.rest.size > 0)
        return sm_dwarf_unsigned(&in, 8) >> 32;
    in.rest = sm_image_table(info, DT_GNU_HASH);
    const uint64_t buckets = sm_dwarf_unsigned(&in, 4), first_hashed = sm_dwarf_unsigned(&in, 4);
    const uint64_t filter_words = sm_dwarf_unsigned(&in, 4);
    sm_dwarf_block(&in, 4 + 8 * filter_words);
    uint64_t last = first_hashed;
    for (uint64_t i = 0; i < buckets && !in.failed; i++)
        last = (uint64_t)sm_greater((int64_t)last, (int64_t)sm_dwarf_unsigned(&in, 4));
    sm_dwarf_block(&in, 4 * (last - first_hashed));
    while (sm_dwarf_unsigned(&in, 4) % 2 == 0 && !in.failed)
        last++;
    return in.failed ? 0 : last + 1;
}

static int copy_dynamic_symbols(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    sm_library *library = argument;
    if (!sm_library_is(library, info))
        return 0;
    const sm_dwarf_bytes table = sm_first_bytes(sm_image_table(info, DT_SYMTAB),
                                                count_dynamic_symbols(info) * sizeof(Elf64_Sym));
    const sm_dwarf_bytes strings =
        sm_first_bytes(sm_image_table(info, DT_STRTAB), sm_image_value(info, DT_STRSZ));
    if (table.size > 0 && strings.size > 0 &&
        sm_symbols_make_room(&library->symbols, table.size, strings.size)) {
        memcpy(library->symbols.items, table.data, table.size);
        memcpy(library->symbols.strings, strings.data, strings.size);
    }
    return 1;
}

/* The file may have been replaced since it was loaded. The index of its functions would differ. */
static bool is_library_file(const sm_library *library, int fd)
{
    const sm_dwarf_bytes index = library->eh_frame.index;
    unsigned char part[4096];
    for (size_t at = 0; at < index.size; at += sizeof part) {
        const int64_t size = sm_lesser(sizeof part, (int64_t)(index.size - at));
        if (pread(fd, part, (size_t)size, (off_t)(library->index_segment.p_offset + at)) != size ||
            memcmp(part, index.data + at, (size_t)size) != 0)
            return false;
    }
    return index.size > 0;
}

/* Returns whether `path` is the library, whether or not it has symbols. */
static bool read_file_symbols(sm_library *library, const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    const bool found = is_library_file(library, fd);
    if (found)
        sm_symbols_read_file(&library->symbols, fd);
    close(fd);
    return found;
}

/* Only the file names the functions that are not exported. If it was deleted, as unpacked JNI
 * libraries are, a privileged process can still open it through /proc. */
static void read_symbols(sm_library *library)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    const uintptr_t begin = library->base + library->first_segment.p_vaddr;
    const uintptr_t end = begin + library->first_segment.p_filesz + page - 1;
    char mapping[64];
    snprintf(mapping, sizeof mapping, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR,
             begin - begin % page, end - end % page);
    if (!read_file_symbols(library, library->path))
        read_file_symbols(library, mapping);
    if (library->symbols.count == 0)
        dl_iterate_phdr(copy_dynamic_symbols, library);
    sm_symbols_index(&library->symbols);
}

const char *sm_library_function(sm_library *library, uintptr_t address)
{
    if (!library->has_read_symbols)
        read_symbols(library);
    library->has_read_symbols = true;
    return sm_symbols_find(&library->symbols, address - library->base);
}

void sm_library_free(sm_library *library)
{
    sm_symbols_free(&library->symbols);
    munmap(library, library->mapped_size);
}
