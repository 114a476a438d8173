/* The tables in which HotSpot describes its own C++ types to debuggers. Lookups are slow: do them
 * once. */
#ifndef SM_AGENT_HOTSPOT_VMSTRUCTS_H
#define SM_AGENT_HOTSPOT_VMSTRUCTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* `library` is a dlopen handle of libjvm. False if it has no such tables. */
bool sm_vmstructs_open(void *library);

/* A field's offset, or -1. `names` lists, with spaces, the classes that have held the field. */
int sm_vmstructs_offset(const char *names, const char *field);

/* The size of a field's type, or 0. */
int sm_vmstructs_field_size(const char *names, const char *field);

/* The address of a static field, or NULL. */
void *sm_vmstructs_static(const char *names, const char *field);

/* A type's size, or 0. */
int sm_vmstructs_size(const char *names);

/* The address of the value of an -XX flag, or NULL. */
void *sm_vmstructs_flag(const char *name);

static inline char *sm_pointer_at(const void *base, ptrdiff_t offset)
{
    char *value;
    memcpy(&value, (const char *)base + offset, sizeof value);
    return value;
}

static inline int32_t sm_int_at(const void *base, ptrdiff_t offset)
{
    int32_t value;
    memcpy(&value, (const char *)base + offset, sizeof value);
    return value;
}

#endif
