#include "agent/counters/papi.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

/* From papi.h, which the build does without. They have not changed since PAPI 5. */
enum { PAPI_OK = 0, PAPI_EINVAL = -1, PAPI_NULL = -1, PAPI_INHERIT = 28, PAPI_INHERIT_ALL = 1 };
enum { OLDEST_MAJOR = 5, NEWEST_MAJOR = 9, LAST_MINOR = 9 };

static struct papi {
    int (*library_init)(int version);
    int (*event_name_to_code)(const char *name, int *code);
    int (*get_event_component)(int code);
    int (*create_eventset)(int *set);
    int (*assign_eventset_component)(int set, int component);
    int (*attach)(int set, unsigned long tid);
    int (*set_opt)(int option, void *value);
    int (*add_event)(int set, int code);
    int (*start)(int set);
    int (*read)(int set, long long *values);
    int (*stop)(int set, long long *values);
    int (*cleanup_eventset)(int set);
    int (*destroy_eventset)(int *set);
    const char *(*strerror)(int code);
} papi;

/* libpfm's, through which PAPI reads the names of native events. May be NULL. */
static int (*encode_event)(const char *name, int levels, int system, void *request);

/* clang-format off */
#define FUNCTION(name) {"PAPI_" #name, offsetof(struct papi, name)}
/* clang-format on */

static bool find_functions(void *library)
{
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {FUNCTION(library_init),
                     FUNCTION(event_name_to_code),
                     FUNCTION(get_event_component),
                     FUNCTION(create_eventset),
                     FUNCTION(assign_eventset_component),
                     FUNCTION(attach),
                     FUNCTION(set_opt),
                     FUNCTION(add_event),
                     FUNCTION(start),
                     FUNCTION(read),
                     FUNCTION(stop),
                     FUNCTION(cleanup_eventset),
                     FUNCTION(destroy_eventset),
                     FUNCTION(strerror)};
    for (size_t i = 0; i < SM_COUNT_OF(functions); i++) {
        const void *function = dlsym(library, functions[i].name);
        if (!function)
            return false;
        memcpy((char *)&papi + functions[i].offset, &function, sizeof function);
    }
    const void *encoder = dlsym(library, "pfm_get_os_event_encoding");
    memcpy(&encode_event, &encoder, sizeof encoder);
    return true;
}

/* Without the development package there are only names with a version. */
static void *open_library(void)
{
    void *library = dlopen("libpapi.so", RTLD_NOW);
    for (int major = NEWEST_MAJOR; major >= OLDEST_MAJOR && !library; major--) {
        for (int minor = LAST_MINOR; minor >= -1 && !library; minor--) {
            char name[48];
            snprintf(name, sizeof name, "libpapi.so.%d.%d", major, minor);
            if (minor < 0)
                *strrchr(name, '.') = '\0';
            library = dlopen(name, RTLD_NOW);
        }
    }
    return library;
}

/* The library starts only for a caller that names its own version. */
static bool initialise(void)
{
    int result = PAPI_EINVAL;
    for (int major = NEWEST_MAJOR; major >= OLDEST_MAJOR && result == PAPI_EINVAL; major--) {
        for (int minor = 0; minor <= LAST_MINOR && result == PAPI_EINVAL; minor++)
            result = papi.library_init(major << 24 | minor << 16);
    }
    return result > 0;
}

const char *sm_papi_load(void)
{
    static bool tried;
    static const char *problem;
    if (tried)
        return problem;
    tried = true;
    void *library = open_library();
    if (!library)
        problem = "libpapi is not installed";
    else if (!find_functions(library) || !initialise())
        problem = "libpapi does not start; try papi_component_avail";
    return problem;
}

int sm_papi_find(const char *name, int *code)
{
    return papi.event_name_to_code(name, code);
}

bool sm_papi_counts_threads(int code)
{
    return papi.get_event_component(code) == 0; /* the processor's always comes first */
}

bool sm_papi_as_software(const char *name, uint64_t *config)
{
    enum { KERNEL_AND_USER = 0x1 | 0x8, FOR_PERF_EVENT = 1 };
    /* With room for a libpfm that knows a longer attribute than we do. */
    struct perf_event_attr attributes[4] = {0};
    struct {
        struct perf_event_attr *attributes;
        char **full_name;
        size_t size;
        int index, cpu, flags, padding;
    } request = {.attributes = attributes, .size = sizeof request};
    if (!encode_event || encode_event(name, KERNEL_AND_USER, FOR_PERF_EVENT, &request) != 0)
        return false;
    *config = attributes->config;
    return attributes->type == PERF_TYPE_SOFTWARE;
}

static int start_set(int set, int code, int tid, bool descendants)
{
    const int component = papi.get_event_component(code);
    int result = component < 0 ? component : papi.assign_eventset_component(set, component);
    if (result == PAPI_OK && tid != 0)
        result = papi.attach(set, (unsigned long)tid);
    /* The first two members of a large union. */
    int inherit[256] = {set, PAPI_INHERIT_ALL};
    if (result == PAPI_OK && descendants)
        result = papi.set_opt(PAPI_INHERIT, inherit);
    if (result == PAPI_OK)
        result = papi.add_event(set, code);
    return result == PAPI_OK ? papi.start(set) : result;
}

static void destroy_set(int set)
{
    papi.cleanup_eventset(set);
    papi.destroy_eventset(&set);
}

int sm_papi_open(int code, int tid, bool descendants, int *set)
{
    *set = PAPI_NULL;
    int result = papi.create_eventset(set);
    if (result != PAPI_OK)
        return result;
    result = start_set(*set, code, tid, descendants);
    if (result != PAPI_OK)
        destroy_set(*set);
    return result;
}

bool sm_papi_read(int set, uint64_t *count)
{
    long long value;
    if (papi.read(set, &value) != PAPI_OK || value < 0)
        return false;
    *count = (uint64_t)value;
    return true;
}

void sm_papi_close(int set)
{
    long long value;
    papi.stop(set, &value);
    destroy_set(set);
}

const char *sm_papi_explain(int failure)
{
    static char text[160];
    const char *reason = papi.strerror(failure);
    snprintf(text, sizeof text, "PAPI says: %s", reason ? reason : "unknown error");
    return text;
}
