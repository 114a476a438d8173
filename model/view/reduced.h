/* A digest with its time buckets, reduced until a page can hold it.
 *
 * Rare call paths go first: their middle frames become one [merged] frame, and their leaves stay.
 * So the weight of every bucket and thread is exact, and so is each method's self weight unless
 * `lacks_leaves`. `losses` says which methods' other figures are only lower bounds. */
#ifndef SM_MODEL_VIEW_REDUCED_H
#define SM_MODEL_VIEW_REDUCED_H

#include "model/view/digest.h"

/* The symbol of a node that stands for frames left out. */
#define SM_MERGED (SM_NONE - 1)

/* In preorder. Node 0 is the root. */
typedef struct sm_reduced_node {
    uint32_t parent;
    uint32_t symbol; /* of the digest's view, or SM_MERGED */
    uint32_t kinds;
} sm_reduced_node;

/* Where samples end. Sites are sorted by these fields. */
typedef struct sm_site {
    uint32_t node;
    /* 0 for none, n for the digest's thread n - 1, and `named_threads` + 1 for all lighter ones. */
    uint32_t thread;
    uint32_t line; /* of the leaf frame; 0 if unknown */
} sm_site;

/* Sorted by the first three fields. Weight without a time has the timeline SM_NONE. */
typedef struct sm_site_cell {
    uint32_t timeline;
    uint32_t bucket;
    uint32_t site;
    int64_t value;
} sm_site_cell;

/* How a method suffers from the merging, as bits. */
enum {
    SM_LOST_FRAMES = 1, /* some of its frames are within [merged] */
    SM_LOST_LEAVES = 2, /* even some that have self weight */
    SM_LOST_CALLER = 4  /* [merged] has come between it and a caller that is shown */
};

typedef struct sm_reduced {
    SM_ARRAY(sm_reduced_node) nodes;
    SM_ARRAY(sm_site) sites;
    SM_ARRAY(sm_site_cell) cells;
    uint8_t *losses;     /* by symbol of the view */
    size_t method_count; /* so many of the digest's methods keep their leaves */
    size_t named_threads;
    int64_t merged;    /* the weight of stacks that lost frames */
    bool lacks_leaves; /* the lightest methods are merged too */
} sm_reduced;

/* Keeps at most `paths` of the heaviest nodes whole, and as many methods as leaves. */
void sm_reduce(sm_reduced *reduced, const sm_digest *digest, size_t paths, size_t threads);
void sm_reduced_free(sm_reduced *reduced);

#endif
