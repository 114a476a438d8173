/* An ELF symbol table, in which to find the function at an address. */
#ifndef SM_AGENT_NATIVE_SYMBOLS_H
#define SM_AGENT_NATIVE_SYMBOLS_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Empty when zeroed. Fill it, index it, then search it. */
typedef struct sm_symbols {
    Elf64_Sym *items;
    size_t count;
    char *strings;
    size_t strings_size, mapped_size;

    /* The addresses from `lowest` are cut into `count` buckets of `bucket_size` bytes. The
     * functions that start in one form a list, whose links are an item's index plus 1, or 0. */
    Elf64_Addr lowest, bucket_size;
    uint32_t *first_in_bucket, *next_in_bucket;
} sm_symbols;

/* Makes room for a table and its strings, whose sizes are in bytes. It does not call malloc. */
bool sm_symbols_make_room(sm_symbols *symbols, size_t table_size, size_t strings_size);

/* Fills it from a file's .symtab. It stays empty if there is none, or the file is damaged. */
void sm_symbols_read_file(sm_symbols *symbols, int fd);

/* Keeps the functions, and files them by address. */
void sm_symbols_index(sm_symbols *symbols);

/* The name of the function that holds an address of the file, or "". */
const char *sm_symbols_find(const sm_symbols *symbols, Elf64_Addr address);

void sm_symbols_free(sm_symbols *symbols);

#endif
