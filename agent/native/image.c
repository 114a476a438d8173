#include "agent/native/image.h"

sm_dwarf_bytes sm_image_from(const struct dl_phdr_info *info, uintptr_t address)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        const uintptr_t offset = address - info->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R && offset < segment->p_filesz) {
            const unsigned char *data = (void *)address; /* NOLINT(performance-no-int-to-ptr) */
            return (sm_dwarf_bytes){data, segment->p_filesz - offset, address};
        }
    }
    return (sm_dwarf_bytes){.size = 0};
}

sm_dwarf_bytes sm_first_bytes(sm_dwarf_bytes bytes, uint64_t size)
{
    return sm_dwarf_block(&(sm_dwarf_cursor){.rest = bytes}, size).rest;
}

Elf64_Phdr sm_image_header(const struct dl_phdr_info *info, uint32_t type)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == type)
            return info->dlpi_phdr[i];
    }
    return (Elf64_Phdr){.p_type = PT_NULL};
}

sm_dwarf_bytes sm_image_segment(const struct dl_phdr_info *info, uint32_t type)
{
    const Elf64_Phdr segment = sm_image_header(info, type);
    return sm_first_bytes(sm_image_from(info, info->dlpi_addr + segment.p_vaddr), segment.p_filesz);
}

uint64_t sm_image_value(const struct dl_phdr_info *info, int64_t wanted)
{
    sm_dwarf_cursor in = {.rest = sm_image_segment(info, PT_DYNAMIC)};
    for (int64_t tag; (tag = sm_dwarf_signed(&in, 8)) != DT_NULL;) {
        const uint64_t value = sm_dwarf_unsigned(&in, 8);
        if (tag == wanted)
            return value;
    }
    return 0;
}

/* glibc adds the base to the addresses in the dynamic section, except the vDSO's. musl does not. */
sm_dwarf_bytes sm_image_table(const struct dl_phdr_info *info, int64_t tag)
{
    const uintptr_t address = sm_image_value(info, tag);
    if (address == 0)
        return (sm_dwarf_bytes){.size = 0};
    return sm_image_from(info, address < info->dlpi_addr ? info->dlpi_addr + address : address);
}
