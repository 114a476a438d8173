/* A library as the loader has laid it out in memory. For a callback of dl_iterate_phdr, during
 * which it cannot be unloaded. What is missing or unreadable is empty. */
#ifndef SM_AGENT_NATIVE_IMAGE_H
#define SM_AGENT_NATIVE_IMAGE_H

#include <link.h>

#include "agent/native/dwarf.h"

/* From `address` to the end of its segment. */
sm_dwarf_bytes sm_image_from(const struct dl_phdr_info *info, uintptr_t address);

/* The first segment of a type, such as PT_DYNAMIC: its program header, and its bytes. */
Elf64_Phdr sm_image_header(const struct dl_phdr_info *info, uint32_t type);
sm_dwarf_bytes sm_image_segment(const struct dl_phdr_info *info, uint32_t type);

/* An entry of the dynamic section: its value, and the memory from where it points. */
uint64_t sm_image_value(const struct dl_phdr_info *info, int64_t wanted);
sm_dwarf_bytes sm_image_table(const struct dl_phdr_info *info, int64_t tag);

/* Empty unless `bytes` has that many. */
sm_dwarf_bytes sm_first_bytes(sm_dwarf_bytes bytes, uint64_t size);

#endif
