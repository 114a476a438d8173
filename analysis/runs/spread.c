#include "analysis/runs/spread.h"

#include "analysis/runs/student.h"

#include <math.h>

/* Standard deviations of the logarithm of a share's odds. */
#define USUAL_ODDS 0.08
#define USUAL_ODDS_OF_JVM 0.2
/* More degrees change t by little, and take longer. */
enum { MOST_DEGREES = 200 };

sm_bar sm_bar_of(size_t freedom, double chance)
{
    sm_bar bar = {INFINITY, sm_student_critical(chance, 0)};
    if (freedom > 0)
        bar.student = sm_student_critical(chance, freedom < MOST_DEGREES ? freedom : MOST_DEGREES);
    return bar;
}

double sm_bar_allowance(sm_bar bar, double measured, double usual)
{
    if (isinf(bar.student))
        return bar.normal * usual;
    return fmin(bar.student * measured, bar.normal * fmax(usual, 2 * measured));
}

double sm_spread_allowance(sm_spread spread, double chance)
{
    return sm_bar_allowance(sm_bar_of(spread.freedom, chance), spread.measured, spread.usual);
}

double sm_usual_share_variance(double share, double jvm_share)
{
    const double own = USUAL_ODDS * share * (1 - share);
    const double pushed = USUAL_ODDS_OF_JVM * share * jvm_share;
    return own * own + pushed * pushed;
}
