#include "writers/pprof/packer.h"

void sm_packer_add(sm_packer *packer, const Pprof__Profile *part)
{
    char *room = sm_buffer_room(&packer->bytes, pprof__profile__get_packed_size(part));
    packer->bytes.size += pprof__profile__pack(part, (uint8_t *)room);
}

void sm_packer_finish(sm_packer *packer)
{
    for (uint32_t id = 0; id < sm_strings_count(&packer->strings); id++) {
        const sm_bytes text = sm_string(&packer->strings, id);
        ProtobufCBinaryData entry = {text.size, (uint8_t *)text.data};
        SM_PACK_ENTRY(packer, string_table, entry);
    }
}

void sm_packer_free(sm_packer *packer)
{
    sm_buffer_free(&packer->bytes);
    sm_strings_free(&packer->strings);
}
