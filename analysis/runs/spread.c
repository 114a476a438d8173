#include "analysis/runs/spread.h"

#include "analysis/runs/student.h"

#include <math.h>

/* Standard deviations of the logarithm of a share's odds. */
#define USUAL_ODDS 0.08
#define USUAL_ODDS_OF_JVM 0.25
/* More degrees change t by little, and take longer. */
enum { MOST_DEGREES = 200 };

double sm_spread_allowance(sm_spread spread, double chance)
{
    const double normal = sm_student_critical(chance, 0);
    if (spread.freedom == 0)
        return normal * spread.usual;
    const size_t freedom = spread.freedom < MOST_DEGREES ? spread.freedom : MOST_DEGREES;
    return fmin(sm_student_critical(chance, freedom) * spread.measured,
                normal * fmax(spread.usual, 2 * spread.measured));
}

double sm_usual_share_variance(double share, double jvm_share)
{
    const double own = USUAL_ODDS * share * (1 - share);
    const double pushed = USUAL_ODDS_OF_JVM * share * jvm_share;
    return own * own + pushed * pushed;
}
