#include "writers/pprof/diff.h"

#include "analysis/compare/signed.h"

sm_status sm_pack_diff(sm_packer *packer, const sm_job *job,
                       sm_status (*pack)(sm_packer *, const sm_job *, sm_error *), sm_error *err)
{
    static const char *const comments[] = {
        [SM_BASIS_USUAL] = "Inputs minus baseline: absolute weights",
        [SM_BASIS_SHARE] = "Inputs minus baseline: shares, scaled to the baseline's total",
        [SM_BASIS_ABSOLUTE] = "Inputs minus baseline: absolute weights, for the baseline's runs",
        [SM_BASIS_PER_SECOND] = "Inputs minus baseline: per second, scaled to the baseline's time"};
    sm_job difference = *job;
    difference.query.naming.normalised = difference.query.naming.no_folders = true;
    difference.query.all_metrics = !job->metric_is_named;
    sm_profile *profile;
    sm_status status =
        sm_signed_profile(job->profile, &job->baseline, &difference.query, &profile, err);
    if (status == SM_OK) {
        difference.profile = profile;
        difference.query.metric = 0;
        difference.query.filter = NULL;
        SM_PACK_ENTRY(packer, comment, sm_packer_text(packer, comments[job->baseline.basis]));
        status = pack(packer, &difference, err);
    }
    sm_profile_free(profile);
    return status;
}
