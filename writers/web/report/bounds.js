/* Which of a method's figures are only lower bounds, because it may also lie within [merged]. */
/* exported ReportBounds */
'use strict';

const [LOST_FRAMES, LOST_LEAVES, LOST_CALLER] = [1, 2, 4];  // as in model/view/reduced.h

/** A mark is what stands before a figure: nothing if that is exact. */
class ReportBounds {
    /**
     * @param {ReportMetric} metric
     * @param {MetricSums} sums
     */
    constructor(metric, sums) {
        this.metric = metric;
        this.sums = sums;
        /** The weight in view of the stacks that lost frames, and of those that lost their leaf. */
        this.merged = sums.methodTotals[metric.mergedSymbol] ?? 0;
        this.leafless = sums.methodSelf[metric.mergedSymbol] ?? 0;
    }

    /**
     * Negative weights, as in a difference, can cancel out and can also lower a figure.
     * @param {number} symbol
     * @param {number} loss
     * @param {number} room how much a method that has this loss may lack
     */
    mark(symbol, loss, room) {
        const {losses, hasNegatives} = this.metric;
        if (!(losses[symbol] & loss)) return '';
        if (hasNegatives) return '≈ ';
        return room > 0 ? '≥ ' : '';
    }

    /**
     * The most that a method's total can be: no more than it has in the whole run.
     * @param {number} symbol
     */
    mostTotal(symbol) {
        const {metric: {losses, wholeTotals, hasNegatives}, sums: {methodTotals, total}} = this;
        const known = methodTotals[symbol];
        if (hasNegatives || !(losses[symbol] & LOST_FRAMES)) return known;
        return Math.min(known + this.merged, wholeTotals[symbol], total);
    }

    /** @param {number} symbol */
    ofTotal(symbol) {
        const {methodTotals} = this.sums;
        if (methodTotals === this.metric.wholeTotals) return '';
        return this.mark(symbol, LOST_FRAMES, this.mostTotal(symbol) - methodTotals[symbol]);
    }

    /**
     * Of the self weight, and of each line's.
     * @param {number} symbol
     */
    ofSelf(symbol) {
        return this.mark(symbol, LOST_LEAVES, this.leafless);
    }

    /**
     * Of the calls to and from a method. It may then also have callers and callees that are unseen.
     * @param {number} symbol
     */
    ofCalls(symbol) {
        return this.mark(symbol, LOST_FRAMES, this.merged);
    }

    /**
     * @param {number} caller
     * @param {number} callee
     */
    ofCall(caller, callee) {
        if ([caller, callee].includes(this.metric.mergedSymbol)) return '';
        return this.ofCalls(caller) || this.mark(callee, LOST_FRAMES | LOST_CALLER, this.merged);
    }
}
