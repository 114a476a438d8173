#include "agent/native/symbols.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/system.h"

/* Of a table, or of its strings. A library with more is named by what it exports. */
enum { MOST_BYTES = 128 * 1024 * 1024 };

bool sm_symbols_make_room(sm_symbols *symbols, size_t table_size, size_t strings_size)
{
    if (table_size < sizeof(Elf64_Sym) || table_size > MOST_BYTES || strings_size > MOST_BYTES)
        return false;
    const size_t size = table_size + strings_size + 1; /* The last string ends in any case. */
    void *memory = sm_map_memory(size);
    if (memory)
        *symbols = (sm_symbols){.items = memory,
                                .count = table_size / sizeof(Elf64_Sym),
                                .strings = (char *)memory + table_size,
                                .strings_size = strings_size,
                                .mapped_size = size};
    return memory != NULL;
}

static bool read_at(int fd, uint64_t offset, void *data, size_t size)
{
    return pread(fd, data, size, (off_t)offset) == (ssize_t)size;
}

static bool read_section(int fd, const Elf64_Ehdr *file, uint64_t number, Elf64_Shdr *section)
{
    return read_at(fd, file->e_shoff + number * sizeof *section, section, sizeof *section);
}

void sm_symbols_read_file(sm_symbols *symbols, int fd)
{
    Elf64_Ehdr file;
    if (!read_at(fd, 0, &file, sizeof file))
        return;
    Elf64_Shdr table = {.sh_type = SHT_NULL}, strings;
    for (unsigned i = 0; table.sh_type != SHT_SYMTAB; i++) {
        if (i >= file.e_shnum || !read_section(fd, &file, i, &table))
            return;
    }
    if (!read_section(fd, &file, table.sh_link, &strings) ||
        !sm_symbols_make_room(symbols, table.sh_size, strings.sh_size))
        return;
    if (!read_at(fd, table.sh_offset, symbols->items, table.sh_size) ||
        !read_at(fd, strings.sh_offset, symbols->strings, strings.sh_size))
        sm_symbols_free(symbols);
}

static int compare_addresses(const void *a, const void *b)
{
    const Elf64_Sym *left = a, *right = b;
    return (left->st_value > right->st_value) - (left->st_value < right->st_value);
}

/* Of several names for one function, `malloc` is better known than `__libc_malloc`. */
static bool is_better_name(const char *name, const char *other)
{
    const size_t length = strlen(name), other_length = strlen(other);
    return length < other_length || (length == other_length && strcmp(name, other) < 0);
}

void sm_symbols_sort(sm_symbols *symbols)
{
    Elf64_Sym *items = symbols->items;
    size_t functions = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        if (ELF64_ST_TYPE(items[i].st_info) == STT_FUNC && items[i].st_shndx != SHN_UNDEF &&
            items[i].st_size > 0 && items[i].st_name < symbols->strings_size)
            items[functions++] = items[i];
    }
    if (functions > 0)
        qsort(items, functions, sizeof *items, compare_addresses);
    symbols->count = 0;
    for (size_t i = 0; i < functions; i++) {
        Elf64_Sym *last = symbols->count > 0 ? &items[symbols->count - 1] : NULL;
        if (!last || last->st_value != items[i].st_value)
            items[symbols->count++] = items[i];
        else if (is_better_name(symbols->strings + items[i].st_name,
                                symbols->strings + last->st_name))
            *last = items[i];
    }
}

const char *sm_symbols_find(const sm_symbols *symbols, Elf64_Addr address)
{
    for (size_t low = 0, high = symbols->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const Elf64_Sym *symbol = &symbols->items[middle];
        if (address < symbol->st_value)
            high = middle;
        else if (address - symbol->st_value >= symbol->st_size)
            low = middle + 1;
        else
            return symbols->strings + symbol->st_name;
    }
    return "";
}

void sm_symbols_free(sm_symbols *symbols)
{
    if (symbols->items)
        munmap(symbols->items, symbols->mapped_size);
    *symbols = (sm_symbols){.count = 0};
}
