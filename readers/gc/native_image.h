/* The serial collector of GraalVM's native images, before JDK 21. From then on it writes lines like
 * those of unified logging, which are read there. */
#ifndef SM_READERS_GC_NATIVE_IMAGE_H
#define SM_READERS_GC_NATIVE_IMAGE_H

#include "readers/gc/log.h"

/* Zero it, and set `log`. */
typedef struct sm_gc_native_image {
    sm_gc_log *log;
    /* Of the collection that -XX:+VerboseGC is describing: */
    bool is_open, is_added, is_full;
    int64_t start; /* System.nanoTime() */
    uint32_t cause;
} sm_gc_native_image;

bool sm_gc_is_native_image_line(sm_bytes line);
/* False if the line is not one of these. */
bool sm_gc_native_image_read(sm_gc_native_image *reader, sm_bytes line);

#endif
