#include "writers/json.h"

#include "base/text/utf8.h"

#include <math.h>

/* Enough for any measured figure, and few enough that 0.1 is written as 0.1. */
enum { SIGNIFICANT_DIGITS = 15 };

json_t *sm_json_int(int64_t value)
{
    return value == SM_UNKNOWN ? json_null() : json_integer(value);
}

json_t *sm_json_real(double value)
{
    /* Jansson's versions disagree on which of these to write with an exponent. */
    if (fabs(value) >= 1e15 - 1 && fabs(value) < 1e18)
        return json_integer(llround(value));
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *sm_json_scaled(int64_t value, int64_t unit)
{
    return value == SM_UNKNOWN ? json_null() : sm_json_real((double)value / (double)unit);
}

json_t *sm_json_fixed(int64_t value, int decimals)
{
    const int64_t unit = sm_power_of_ten(decimals);
    return value != SM_UNKNOWN && value % unit == 0 ? json_integer(value / unit)
                                                    : sm_json_scaled(value, unit);
}

json_t *sm_json_weight(const sm_metric *metric, int64_t value)
{
    return sm_json_fixed(value, metric->decimals);
}

json_t *sm_json_bytes(sm_bytes text)
{
    sm_buffer valid = {0};
    sm_utf8_add_valid(&valid, text);
    json_t *string = json_stringn(sm_buffer_text(&valid), valid.size);
    sm_buffer_free(&valid);
    return string;
}

json_t *sm_json_text(const char *text)
{
    return text ? sm_json_bytes(sm_bytes_of(text)) : json_null();
}

json_t *sm_json_set(json_t *object, const char *key, json_t *value)
{
    sm_buffer valid = {0};
    sm_utf8_add_valid(&valid, sm_bytes_of(key));
    if (json_object_set_new(object, sm_buffer_text(&valid), value) != 0)
        sm_out_of_memory();
    sm_buffer_free(&valid);
    return value;
}

json_t *sm_json_push(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        sm_out_of_memory();
    return value;
}

static int write_piece(const char *piece, size_t size, void *out)
{
    sm_output_write(out, (sm_bytes){piece, size});
    return 0;
}

void sm_json_write(const json_t *value, size_t flags, sm_output *out)
{
    flags |= JSON_REAL_PRECISION(SIGNIFICANT_DIGITS) | JSON_ENCODE_ANY;
    if (json_dump_callback(value, write_piece, out, flags) != 0)
        sm_out_of_memory();
}
