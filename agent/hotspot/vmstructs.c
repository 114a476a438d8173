#include "agent/hotspot/vmstructs.h"

#include <dlfcn.h>

/* Each table is an array that ends in an entry with no type name. */
typedef struct table {
    const char *entries;
    ptrdiff_t stride, type_name;
} table;

static table fields, types;
static ptrdiff_t field_name, field_type, field_offset, field_address, type_size;

static bool read_export(void *library, const char *name, void *value)
{
    const void *address = dlsym(library, name);
    if (address)
        memcpy(value, address, sizeof(uint64_t));
    return address != NULL;
}

bool sm_vmstructs_open(void *library)
{
    return read_export(library, "gHotSpotVMStructs", &fields.entries) &&
           read_export(library, "gHotSpotVMStructEntryArrayStride", &fields.stride) &&
           read_export(library, "gHotSpotVMStructEntryTypeNameOffset", &fields.type_name) &&
           read_export(library, "gHotSpotVMStructEntryFieldNameOffset", &field_name) &&
           read_export(library, "gHotSpotVMStructEntryTypeStringOffset", &field_type) &&
           read_export(library, "gHotSpotVMStructEntryOffsetOffset", &field_offset) &&
           read_export(library, "gHotSpotVMStructEntryAddressOffset", &field_address) &&
           read_export(library, "gHotSpotVMTypes", &types.entries) &&
           read_export(library, "gHotSpotVMTypeEntryArrayStride", &types.stride) &&
           read_export(library, "gHotSpotVMTypeEntryTypeNameOffset", &types.type_name) &&
           read_export(library, "gHotSpotVMTypeEntrySizeOffset", &type_size) && fields.entries &&
           types.entries;
}

static bool is_listed(const char *list, const char *name)
{
    const size_t length = strlen(name);
    while (*list) {
        const size_t word = strcspn(list, " ");
        if (word == length && memcmp(list, name, length) == 0)
            return true;
        list += word + (list[word] == ' ');
    }
    return false;
}

/* `field` is NULL in the table of types. */
static const char *find(const table *in, const char *names, const char *field)
{
    for (const char *entry = in->entries; entry; entry += in->stride) {
        const char *type = sm_pointer_at(entry, in->type_name);
        if (!type)
            break;
        if ((!field || strcmp(sm_pointer_at(entry, field_name), field) == 0) &&
            is_listed(names, type))
            return entry;
    }
    return NULL;
}

int sm_vmstructs_offset(const char *names, const char *field)
{
    const char *entry = find(&fields, names, field);
    return entry ? sm_int_at(entry, field_offset) : -1;
}

int sm_vmstructs_field_size(const char *names, const char *field)
{
    const char *entry = find(&fields, names, field);
    const char *type = entry ? sm_pointer_at(entry, field_type) : NULL;
    return type ? sm_vmstructs_size(type) : 0;
}

void *sm_vmstructs_static(const char *names, const char *field)
{
    const char *entry = find(&fields, names, field);
    return entry ? sm_pointer_at(entry, field_address) : NULL;
}

int sm_vmstructs_size(const char *names)
{
    const char *entry = find(&types, names, NULL);
    return entry ? sm_int_at(entry, type_size) : 0;
}

void *sm_vmstructs_flag(const char *name)
{
    static const char type[] = "JVMFlag Flag";
    const void *flags = sm_vmstructs_static(type, "flags");
    const size_t *count = sm_vmstructs_static(type, "numFlags");
    const int name_at = sm_vmstructs_offset(type, "_name");
    const int address_at = sm_vmstructs_offset(type, "_addr");
    const int size = sm_vmstructs_size(type);
    if (!flags || !count || name_at < 0 || address_at < 0 || size == 0)
        return NULL;
    const char *flag = sm_pointer_at(flags, 0);
    for (size_t i = 0; i < *count; i++, flag += size) {
        const char *flag_name = sm_pointer_at(flag, name_at);
        if (flag_name && strcmp(flag_name, name) == 0)
            return sm_pointer_at(flag, address_at);
    }
    return NULL;
}
