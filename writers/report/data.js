/* The page's data, as data.c and pauses.c write it, and the sums of any window of it. */
/* exported ReportMetric, unpack */
'use strict';

/**
 * Times are milliseconds on a timeline.
 * @typedef {object} ReportData
 * @property {boolean} reverse
 * @property {{width: number, from: number, to: ?number}[]} timelines with the bounds that --from
 *     and --to already set
 * @property {MetricTable[]} metrics
 * @property {?PauseTable} gc
 */

/**
 * The last four are packed rows of numbers. "Step" is the rise over the row before.
 * @typedef {object} MetricTable
 * @property {string} key
 * @property {string} title
 * @property {string} unit
 * @property {number} decimals
 * @property {boolean} isMerged some stacks lost their middle frames
 * @property {string[]} threads those with names, which are numbered from 1
 * @property {string[]} names by symbol
 * @property {string[]} files
 * @property {string} symbols category, file, signed total in the whole run
 * @property {string} nodes after the root, in preorder: distance to the parent, symbol, kinds
 * @property {string} sites node's step, thread, line
 * @property {string} cells timeline plus 1 or 0, bucket, count; then so many times a site's step
 *     and a signed weight
 */

/**
 * The part of the run that is shown. It cuts the timelines whose buckets are `width` wide.
 * @typedef {{width: number, first: number, end: number}} TimeWindow
 */

/**
 * @typedef {object} MetricSums
 * @property {number} total
 * @property {number} uncut the part of `total` that the window cannot cut
 * @property {Float64Array} bySite
 * @property {Float64Array} self by node
 * @property {Float64Array} totals by node
 * @property {Float64Array} byThread whichever thread is chosen
 * @property {Float64Array} methodSelf by symbol
 * @property {Float64Array} methodTotals by symbol; a stack counts once
 */

/**
 * Numbers in base 26: capital letters, then a small one for the last digit.
 * @param {string} text
 */
function unpack(text) {
    const numbers = new Float64Array(text.length);
    let count = 0;
    let value = 0;
    for (let i = 0; i < text.length; i++) {
        const code = text.charCodeAt(i);
        value = value * 26 + (code & 31) - 1;
        if (code & 32) {
            numbers[count++] = value;
            value = 0;
        }
    }
    return numbers.subarray(0, count);
}

class ReportMetric {
    /**
     * @param {MetricTable} table
     * @param {number[]} widths of the buckets, by timeline
     */
    constructor(table, widths) {
        const signed = (/** @type {number} */ value) => value % 2 ? -(value + 1) / 2 : value / 2;
        /** @type {(rows: Float64Array, at: number, skipped?: number) => Int32Array} */
        const column = (rows, at, skipped = 0) => {
            const values = new Int32Array(rows.length / 3 + skipped);
            for (let i = skipped; i < values.length; i++) values[i] = rows[3 * (i - skipped) + at];
            return values;
        };
        const [symbols, nodes, sites] = [table.symbols, table.nodes, table.sites].map(unpack);
        this.table = table;
        this.categories = column(symbols, 0);
        this.files = column(symbols, 1);
        this.wholeTotals = Float64Array.from(table.names, (_, i) => signed(symbols[3 * i + 2]));
        this.parents = column(nodes, 0, 1).map((distance, node) => node - distance);
        this.symbols = column(nodes, 1, 1);
        this.kinds = column(nodes, 2, 1);
        /** By node: one past its last descendant. */
        this.ends = this.parents.map((_, node) => node + 1);
        for (let node = this.ends.length - 1; node > 0; node--) {
            const parent = this.parents[node];
            this.ends[parent] = Math.max(this.ends[parent], this.ends[node]);
        }
        let node = 0;
        this.siteNodes = column(sites, 0).map((step) => node += step);
        this.siteThreads = column(sites, 1);
        this.siteLines = column(sites, 2);
        /** @type {{width: number, bucket: number, start: number, end: number}[]} */
        this.buckets = [];
        const cells = this.cells = unpack(table.cells);
        for (let at = 0; at < cells.length;) {
            const [timeline, bucket, count] = cells.subarray(at, at += 3);
            const end = at + 2 * count;
            this.buckets.push({width: widths[timeline - 1] ?? 0, bucket, start: at, end});
            for (let site = 0; at < end; at += 2) {
                cells[at] = site += cells[at];
                cells[at + 1] = signed(cells[at + 1]);
            }
        }
    }

    /**
     * Adds a run of cells to their sites, and returns the thread's part of their weight.
     * @param {Float64Array} bySite
     * @param {number} start
     * @param {number} end
     * @param {number} thread -1 for all
     */
    addCells(bySite, start, end, thread) {
        const {cells, siteThreads} = this;
        let weight = 0;
        for (let at = start; at < end; at += 2) {
            const site = cells[at] | 0;
            bySite[site] += cells[at + 1];
            if (thread < 0 || siteThreads[site] === thread) weight += cells[at + 1];
        }
        return weight;
    }

    /**
     * @param {?TimeWindow} span
     * @param {number} thread -1 for all
     * @returns {MetricSums}
     */
    sum(span, thread) {
        const {siteNodes, siteThreads, parents, symbols} = this;
        const bySite = new Float64Array(siteNodes.length);
        const byThread = new Float64Array(this.table.threads.length + 2);
        let uncut = 0;
        for (const {width, bucket, start, end} of this.buckets) {
            const isCut = span?.width === width;
            if (isCut && (bucket < span.first || bucket >= span.end)) continue;
            const weight = this.addCells(bySite, start, end, thread);
            if (span && !isCut) uncut += weight;
        }
        const self = new Float64Array(parents.length);
        for (let site = 0; site < bySite.length; site++) {
            byThread[siteThreads[site]] += bySite[site];
            if (thread >= 0 && siteThreads[site] !== thread) bySite[site] = 0;
            self[siteNodes[site]] += bySite[site];
        }
        const totals = self.slice();
        const methodSelf = new Float64Array(this.table.names.length);
        for (let node = parents.length - 1; node > 0; node--) {
            totals[parents[node]] += totals[node];
            methodSelf[symbols[node]] += self[node];
        }
        const methodTotals =
            span || thread >= 0 ? this.gather(totals, (node) => symbols[node]) : this.wholeTotals;
        return {total: totals[0], uncut, bySite, self, totals, byThread, methodSelf, methodTotals};
    }

    /**
     * Sums nodes' totals by symbol, counting a stack once for each.
     * @param {Float64Array} totals by node
     * @param {(node: number) => number} symbolOf the symbol that a node counts for, or -1
     */
    gather(totals, symbolOf) {
        const sums = new Float64Array(this.table.names.length);
        const countedUntil = new Int32Array(sums.length);
        for (let node = 1; node < totals.length; node++) {
            const symbol = totals[node] === 0 ? -1 : symbolOf(node);
            if (symbol >= 0 && node >= countedUntil[symbol]) {
                sums[symbol] += totals[node];
                countedUntil[symbol] = this.ends[node];
            }
        }
        return sums;
    }

    /**
     * The weight that passes between a method and each of its callers and callees, by symbol, and
     * its self weight by line.
     * @param {MetricSums} sums
     * @param {number} method
     */
    neighbours(sums, method) {
        const {parents, symbols, siteNodes, siteLines} = this;
        const caller = (/** @type {number} */ node) => parents[node] ? symbols[parents[node]] : -1;
        /** @type {Map<number, number>} */
        const lines = new Map();
        for (let site = 0; site < siteNodes.length; site++) {
            const weight = sums.bySite[site];
            if (weight !== 0 && symbols[siteNodes[site]] === method)
                lines.set(siteLines[site], (lines.get(siteLines[site]) ?? 0) + weight);
        }
        return {
            callers:
                this.gather(sums.totals, (node) => symbols[node] === method ? caller(node) : -1),
            callees:
                this.gather(sums.totals, (node) => caller(node) === method ? symbols[node] : -1),
            lines,
        };
    }
}
