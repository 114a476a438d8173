/* Deciding from a file's start who reads it. */
#ifndef SM_READERS_LOADING_BIDDING_H
#define SM_READERS_LOADING_BIDDING_H

#include "readers/reader.h"

typedef struct sm_choice {
    const sm_reader *reader; /* of the whole file, or NULL */
    bool has_lines;          /* the line readers see it: alone, or before `reader` */
    const sm_reader *other;  /* one that was outbid though its format is likely too, or NULL */
} sm_choice;

/* Lets every reader bid on the start of `in`, of which nothing is consumed. A tie between readers
 * of whole files is an error. Text for which nobody bids goes to the line readers, as what they
 * read may begin anywhere. */
sm_status sm_choose_reader(sm_input *in, sm_choice *choice, sm_error *err);

#endif
