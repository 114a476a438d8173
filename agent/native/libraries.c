#include "agent/native/libraries.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "agent/system.h"

struct sm_library_list {
    sm_library_list *next_retired;
    size_t count;
    sm_library *items[]; /* in order of address */
};

static _Atomic(sm_library_list *) shown;
static _Atomic int borrowers;

static sm_library *loaded; /* those of `shown`, through `next` */
static unsigned long long seen_loads, seen_unloads;
static int64_t refreshed_at_ns, unload_seen_at_ns;
static uintptr_t permanent_code;

/* What a handler may still be reading. */
static sm_library_list *retired_lists;
static sm_library *retired_libraries;

const sm_library_list *sm_libraries_borrow(void)
{
    borrowers++;
    return shown;
}

void sm_libraries_return(void)
{
    borrowers--;
}

sm_library *sm_libraries_find(const sm_library_list *list, uintptr_t address)
{
    for (size_t low = 0, high = list ? list->count : 0; low < high;) {
        const size_t middle = low + (high - low) / 2;
        sm_library *library = list->items[middle];
        if (address < library->code_begin)
            high = middle;
        else if (address >= library->code_end)
            low = middle + 1;
        else
            return library;
    }
    return NULL;
}

typedef struct listing {
    bool changed, any_unloaded;
    sm_library *found;
    size_t count;
} listing;

/* Takes the library out of `loaded`, if it is there. */
static sm_library *take_known(const struct dl_phdr_info *info, bool any_unloaded)
{
    for (sm_library **link = &loaded; *link; link = &(*link)->next) {
        sm_library *library = *link;
        if (library->headers == info->dlpi_phdr &&
            (!any_unloaded || sm_library_is(library, info))) {
            *link = library->next;
            return library;
        }
    }
    return NULL;
}

/* No malloc here: some allocators list the libraries while they hold their own lock. */
static int list_library(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    listing *so_far = argument;
    if (!so_far->changed) {
        if (shown && info->dlpi_adds == seen_loads && info->dlpi_subs == seen_unloads)
            return 1;
        so_far->changed = true;
        so_far->any_unloaded = shown && info->dlpi_subs != seen_unloads;
        if (so_far->any_unloaded)
            unload_seen_at_ns = sm_clock_ns(CLOCK_REALTIME);
        seen_loads = info->dlpi_adds;
        seen_unloads = info->dlpi_subs;
    }
    sm_library *library = take_known(info, so_far->any_unloaded);
    if (!library) {
        library = sm_library_copy(info, permanent_code);
        if (!library)
            return 0;
        /* An earlier sample at these addresses may have been in the one that is gone. */
        library->known_since_ns = unload_seen_at_ns;
    }
    library->next = so_far->found;
    so_far->found = library;
    so_far->count++;
    return 0;
}

static int compare_addresses(const void *a, const void *b)
{
    const uintptr_t left = (*(sm_library *const *)a)->code_begin;
    const uintptr_t right = (*(sm_library *const *)b)->code_begin;
    return (left > right) - (left < right);
}

/* Shows what a listing found, and retires what is left in `loaded`. */
static void show(const listing *result)
{
    sm_library_list *list = NULL;
    if (result->count > 0)
        list = calloc(1, sizeof *list + result->count * sizeof(sm_library *));
    if (list) {
        for (sm_library *library = result->found; library; library = library->next)
            list->items[list->count++] = library;
        qsort((void *)list->items, list->count, sizeof(sm_library *), compare_addresses);
    }
    sm_library_list *old = atomic_exchange(&shown, list);
    if (old) {
        old->next_retired = retired_lists;
        retired_lists = old;
    }
    while (loaded) {
        sm_library *gone = loaded;
        loaded = gone->next;
        gone->next = retired_libraries;
        retired_libraries = gone;
    }
    loaded = result->found;
}

static void free_retired(void)
{
    while (retired_lists) {
        sm_library_list *list = retired_lists;
        retired_lists = list->next_retired;
        free(list);
    }
    while (retired_libraries) {
        sm_library *library = retired_libraries;
        retired_libraries = library->next;
        sm_library_free(library);
    }
}

void sm_libraries_set_permanent(uintptr_t code)
{
    permanent_code = code;
}

void sm_libraries_refresh(void)
{
    listing result = {.changed = false};
    refreshed_at_ns = sm_clock_ns(CLOCK_REALTIME);
    dl_iterate_phdr(list_library, &result);
    if (result.changed)
        show(&result);
    if (borrowers == 0)
        free_retired();
}

void sm_libraries_forget(void)
{
    show(&(listing){.count = 0});
    unload_seen_at_ns = 0;
    free_retired();
}

sm_native_name sm_libraries_name(uintptr_t address, int64_t time_ns)
{
    if (shown && time_ns >= refreshed_at_ns) /* another may have taken a library's place since */
        sm_libraries_refresh();
    sm_library *library = sm_libraries_find(shown, address);
    if (!library || time_ns < library->known_since_ns)
        return (sm_native_name){"", ""};
    return (sm_native_name){library->name, sm_library_function(library, address)};
}
