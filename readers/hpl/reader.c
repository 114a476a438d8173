/* The .hpl sample log. docs/hpl.md describes it. Logs of both versions may be joined with cat. */
#include "readers/reader.h"

#include "readers/hpl/v1/log.h"
#include "readers/hpl/v2/recording.h"

static sm_bid hpl_bid(sm_bytes head)
{
    return sm_bytes_starts(head, SM_HPL_MAGIC) ? SM_BID_CERTAIN : sm_hpl_bid_version_1(head);
}

static sm_status hpl_read(sm_input *in, sm_sink *out, sm_error *err)
{
    do {
        if (sm_bytes_starts(sm_input_peek(in, SM_HPL_MAGIC_SIZE), SM_HPL_MAGIC))
            SM_TRY(sm_hpl_read_recording(in, out, err));
        else
            SM_TRY(sm_hpl_read_version_1(in, out, err));
    } while (sm_input_peek(in, 1).size > 0);
    return SM_OK;
}

const sm_reader sm_reader_hpl = {.name = "hpl",
                                 .description = "sample log of our agent or honest-profiler's",
                                 .bid = hpl_bid,
                                 .read = hpl_read};
