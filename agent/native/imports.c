/* A library calls another's function through a slot in its global offset table, which its
 * relocations list, as they do its variables that start out as a function's address. We swap the
 * address in that slot.
 *
 * The loader shows a library before it has filled the slots, and makes most of them read-only when
 * it is done. Were we to protect such a page earlier, its next write would crash. So we touch only
 * a slot that holds what the loader puts there, and a page that it has already protected. */
#include "agent/native/imports.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/native/image.h"

#ifdef __x86_64__
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT, POINTER = R_X86_64_64 };
#else
enum {
    CALL_SLOT = R_AARCH64_JUMP_SLOT,
    ADDRESS_SLOT = R_AARCH64_GLOB_DAT,
    POINTER = R_AARCH64_ABS64
};
#endif

typedef struct search {
    const sm_redirect *redirects;
    size_t count;
    uint64_t loads_before, loads;
    int64_t to_skip;       /* libraries */
    const char *file_name; /* of the one whose variables are searched */
    const struct dl_phdr_info *library;
    sm_dwarf_bytes symbols, strings, versions;
    uint64_t glibc_versions; /* a bit for each of the library's numbers of versions */
} search;

static bool lies_in(const struct dl_phdr_info *library, uintptr_t address)
{
    return sm_image_from(library, address).size > 0;
}

/* The kernel changes the word by nothing, or says that it cannot. */
static bool is_writable(_Atomic uintptr_t *slot)
{
    const int unchanged = FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_LT, 0);
    return syscall(SYS_futex, slot, FUTEX_WAKE_OP_PRIVATE, 0, 0, slot, unchanged) >= 0;
}

static void swap(const struct dl_phdr_info *library, _Atomic uintptr_t *slot, uintptr_t old,
                 uintptr_t new)
{
    const uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE), at = (uintptr_t)slot;
    const Elf64_Phdr relro = sm_image_header(library, PT_GNU_RELRO);
    const uintptr_t begin = library->dlpi_addr + relro.p_vaddr, end = begin + relro.p_memsz;
    const bool gets_protected = at >= begin - begin % page_size && at < end - end % page_size;
    char *page = (char *)slot - at % page_size;
    if (is_writable(slot)) {
        if (!gets_protected)
            atomic_compare_exchange_strong(slot, &old, new);
    } else if (gets_protected && mprotect(page, page_size, PROT_READ | PROT_WRITE) == 0) {
        *slot = new;
        mprotect(page, page_size, PROT_READ);
    }
}

static const char *string_at(const search *s, size_t offset)
{
    return offset < s->strings.size ? (const char *)s->strings.data + offset : "";
}

/* The versions that it needs are a list of files, each with a list of names. */
static uint64_t find_glibc_versions(const search *s)
{
    const sm_dwarf_bytes table = sm_image_table(s->library, DT_VERNEED);
    uint64_t found = 0;
    for (size_t at = 0; at + sizeof(Elf64_Verneed) <= table.size;) {
        const Elf64_Verneed *file = (const void *)(table.data + at);
        size_t name_at = at + file->vn_aux;
        for (int i = 0; i < file->vn_cnt && name_at + sizeof(Elf64_Vernaux) <= table.size; i++) {
            const Elf64_Vernaux *name = (const void *)(table.data + name_at);
            if (name->vna_other < 64 && strncmp(string_at(s, name->vna_name), "GLIBC_", 6) == 0)
                found |= UINT64_C(1) << name->vna_other;
            name_at += name->vna_next;
        }
        at += file->vn_next ? file->vn_next : table.size;
    }
    return found;
}

/* "" for a symbol that is not glibc's, though it may have a namesake there. */
static const char *imported_name(const search *s, size_t index)
{
    const Elf64_Versym *versions = (const void *)s->versions.data;
    if (index >= s->symbols.size / sizeof(Elf64_Sym) ||
        index >= s->versions.size / sizeof *versions || versions[index] >= 64 ||
        !(s->glibc_versions >> versions[index] & 1))
        return "";
    const Elf64_Sym *symbol = (const Elf64_Sym *)(const void *)s->symbols.data + index;
    return string_at(s, symbol->st_name);
}

static void visit_slot(search *s, const Elf64_Rela *relocation)
{
    const uintptr_t address = s->library->dlpi_addr + relocation->r_offset;
    _Atomic uintptr_t *slot = (void *)address; /* NOLINT(performance-no-int-to-ptr) */
    const uintptr_t target = *slot;
    /* Until its first call, a lazy slot leads back into the library. */
    const bool is_lazy =
        ELF64_R_TYPE(relocation->r_info) == CALL_SLOT && lies_in(s->library, target);
    const char *name = is_lazy ? imported_name(s, ELF64_R_SYM(relocation->r_info)) : "";
    for (const sm_redirect *r = s->redirects; r < s->redirects + s->count; r++) {
        const bool matches = target == r->from || (*name && r->name && strcmp(name, r->name) == 0);
        if (matches && r->from && !lies_in(s->library, r->from) && !lies_in(s->library, r->to) &&
            !(r->spared && lies_in(s->library, r->spared))) {
            swap(s->library, slot, target, r->to);
            return;
        }
    }
}

static void visit_table(search *s, int64_t table_tag, int64_t size_tag, size_t first)
{
    const sm_dwarf_bytes table =
        sm_first_bytes(sm_image_table(s->library, table_tag), sm_image_value(s->library, size_tag));
    const Elf64_Rela *relocations = (const void *)table.data;
    for (size_t i = first; i < table.size / sizeof *relocations; i++) {
        const uint64_t type = ELF64_R_TYPE(relocations[i].r_info);
        const bool is_aligned = relocations[i].r_offset % sizeof(uintptr_t) == 0;
        if (type == CALL_SLOT || type == ADDRESS_SLOT || (type == POINTER && is_aligned))
            visit_slot(s, &relocations[i]);
    }
}

static int visit_library(struct dl_phdr_info *library, size_t size, void *argument)
{
    (void)size;
    search *s = argument;
    if (s->to_skip-- > 0)
        return 0;
    s->library = library;
    s->symbols = sm_image_table(library, DT_SYMTAB);
    s->strings = sm_image_table(library, DT_STRTAB);
    s->versions = sm_image_table(library, DT_VERSYM);
    s->glibc_versions = find_glibc_versions(s);
    visit_table(s, DT_JMPREL, DT_PLTRELSZ, 0);
    visit_table(s, DT_RELA, DT_RELASZ, sm_image_value(library, DT_RELACOUNT));
    return 0;
}

static int count_library(struct dl_phdr_info *library, size_t size, void *argument)
{
    (void)size;
    search *s = argument;
    const bool is_news = library->dlpi_adds != s->loads_before;
    s->loads = library->dlpi_adds;
    s->to_skip++;
    return !is_news;
}

void sm_imports_redirect(const sm_redirect *redirects, size_t count, uint64_t *loads)
{
    search s = {.redirects = redirects, .count = count, .loads_before = *loads};
    dl_iterate_phdr(count_library, &s);
    if (s.loads == s.loads_before)
        return;
    s.to_skip -= (int64_t)(s.loads - s.loads_before); /* the newest come last */
    if (s.loads_before == 0)
        s.to_skip = 0;
    dl_iterate_phdr(visit_library, &s);
    *loads = s.loads;
}

static void visit_variable(const search *s, uintptr_t address)
{
    _Atomic uintptr_t *slot = (void *)address; /* NOLINT(performance-no-int-to-ptr) */
    uintptr_t target = *slot;
    for (const sm_redirect *r = s->redirects; target && r < s->redirects + s->count; r++) {
        if (target == r->from)
            atomic_compare_exchange_strong(slot, &target, r->to);
    }
}

/* Such variables lie in the part of a writable segment that is not in the file. */
static int visit_variables(struct dl_phdr_info *library, size_t size, void *argument)
{
    (void)size;
    const search *s = argument;
    const char *slash = strrchr(library->dlpi_name, '/');
    if (!slash || strcmp(slash + 1, s->file_name) != 0)
        return 0;
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &library->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        const uintptr_t begin = library->dlpi_addr + segment->p_vaddr, word = sizeof begin;
        const uintptr_t first = (begin + segment->p_filesz + word - 1) / word * word;
        for (uintptr_t at = first; at + word <= begin + segment->p_memsz; at += word)
            visit_variable(s, at);
    }
    return 1;
}

void sm_variables_redirect(const char *library, const sm_redirect *redirects, size_t count)
{
    dl_iterate_phdr(visit_variables,
                    &(search){.redirects = redirects, .count = count, .file_name = library});
}
