#include "agent/native/symbols.h"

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
    const size_t count = table_size / sizeof(Elf64_Sym);
    /* The last string ends in any case. */
    const size_t size =
        (count + 1) * sizeof(Elf64_Sym) + 2 * count * sizeof(uint32_t) + strings_size + 1;
    Elf64_Sym *items = sm_map_memory_to_fill(size);
    if (!items)
        return false;
    uint32_t *links = (uint32_t *)(items + count + 1); /* A damaged table may end in part of one. */
    *symbols = (sm_symbols){.items = items,
                            .count = count,
                            .strings = (char *)(links + 2 * count),
                            .strings_size = strings_size,
                            .mapped_size = size,
                            .first_in_bucket = links,
                            .next_in_bucket = links + count};
    return true;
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

static size_t bucket_of(const sm_symbols *symbols, Elf64_Addr address)
{
    const size_t bucket = (address - symbols->lowest) / symbols->bucket_size;
    return bucket < symbols->count ? bucket : symbols->count - 1;
}

/* To sort libjvm's functions would take several times as long as all the rest of reading them. */
void sm_symbols_index(sm_symbols *symbols)
{
    Elf64_Sym *items = symbols->items;
    size_t functions = 0;
    Elf64_Addr lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < symbols->count; i++) {
        const Elf64_Sym symbol = items[i];
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
            symbol.st_size == 0 || symbol.st_name >= symbols->strings_size)
            continue;
        items[functions++] = symbol;
        if (symbol.st_value < lowest)
            lowest = symbol.st_value;
        if (symbol.st_value > highest)
            highest = symbol.st_value;
    }
    symbols->count = functions;
    if (functions == 0)
        return;
    symbols->lowest = lowest;
    symbols->bucket_size = (highest - lowest) / functions + 1;
    for (uint32_t i = 0; i < functions; i++) {
        uint32_t *first = &symbols->first_in_bucket[bucket_of(symbols, items[i].st_value)];
        symbols->next_in_bucket[i] = *first;
        *first = i + 1;
    }
}

/* Of several names for one function, `malloc` is better known than `__libc_malloc`. */
static bool is_better_name(const char *name, const char *other)
{
    const size_t length = strlen(name), other_length = strlen(other);
    return length < other_length || (length == other_length && strcmp(name, other) < 0);
}

/* The last function of a bucket that starts at or before `address`, or NULL. */
static const Elf64_Sym *last_in_bucket(const sm_symbols *symbols, size_t bucket, Elf64_Addr address)
{
    const Elf64_Sym *last = NULL;
    for (uint32_t link = symbols->first_in_bucket[bucket]; link;
         link = symbols->next_in_bucket[link - 1]) {
        const Elf64_Sym *symbol = &symbols->items[link - 1];
        if (symbol->st_value > address || (last && symbol->st_value < last->st_value))
            continue;
        if (!last || symbol->st_value > last->st_value ||
            is_better_name(symbols->strings + symbol->st_name, symbols->strings + last->st_name))
            last = symbol;
    }
    return last;
}

const char *sm_symbols_find(const sm_symbols *symbols, Elf64_Addr address)
{
    if (symbols->count == 0 || address < symbols->lowest)
        return "";
    /* The first bucket, if no other, has one. */
    const Elf64_Sym *symbol = NULL;
    for (size_t bucket = bucket_of(symbols, address); !symbol; bucket--)
        symbol = last_in_bucket(symbols, bucket, address);
    return address - symbol->st_value < symbol->st_size ? symbols->strings + symbol->st_name : "";
}

void sm_symbols_free(sm_symbols *symbols)
{
    if (symbols->items)
        munmap(symbols->items, symbols->mapped_size);
    *symbols = (sm_symbols){.count = 0};
}
