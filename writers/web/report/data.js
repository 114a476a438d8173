/* The page's data, as data.c and pauses.c write it, and the sums of any window of it. */
/* exported ReportMetric, unpack */
'use strict';

/**
 * Times are milliseconds on a timeline.
 * @typedef {object} ReportData
 * @property {boolean} isFolded by --fold-libraries
 * @property {boolean} reverse
 * @property {number} top as after --top, or 0
 * @property {?string} defaultMetric the key of the one that needs no --metric
 * @property {{width: number, from: number, to: ?number, inputs: string[]}[]} timelines with the
 *     bounds that --from and --to already set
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
 * @property {boolean} isMerged some stacks lost their middle frames, for which the last name stands
 * @property {boolean} hasAllMethods
 * @property {?MetricTable} [withIdle] the same with idle threads, if this one hides any
 * @property {TrackRange[]} [steps] buckets whose samples are one sum, which lies in the first
 * @property {string[]} threads those with names, which are numbered from 1
 * @property {string[]} names by symbol
 * @property {string[]} files
 * @property {string} symbols category, file, signed total in the whole run, losses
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
 * @property {number} untimed the part of a window's `total` that has no time
 * @property {boolean} isApart the window cuts none of its timelines, so it is whole
 * @property {boolean} leavesOut the window cuts only some of them, and the others are left out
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

/** @param {number} value as pack_signed wrote it */
function unpackSign(value) {
    return value % 2 ? -(value + 1) / 2 : value / 2;
}

/** The weights of sites in buckets, with running sums so that a wide window costs little. */
class ReportCells {
    /**
     * @param {string} packed
     * @param {number[]} widths of the buckets, by timeline
     * @param {number} siteCount
     */
    constructor(packed, widths, siteCount) {
        const numbers = unpack(packed);
        const sites = this.sites = new Int32Array(numbers.length >> 1);
        const weights = this.weights = new Float64Array(sites.length);
        /** @type {{width: number, bucket: number, start: number, end: number}[]} */
        this.buckets = [];
        let cell = 0;
        for (let at = 0; at < numbers.length;) {
            const [timeline, bucket, count] = numbers.subarray(at, at += 3);
            const end = cell + count;
            this.buckets.push({width: widths[timeline - 1] ?? 0, bucket, start: cell, end});
            for (let site = 0; cell < end; cell++, at += 2) {
                sites[cell] = site += numbers[at];
                weights[cell] = unpackSign(numbers[at + 1]);
            }
        }
        /** The running sums then take no more room than the weights. */
        this.stride = Math.max(siteCount, 64);
        /** For each multiple of `stride`: the sum of the cells before it, by site. */
        this.running = [new Float64Array(siteCount)];
        for (let end = this.stride; end <= cell; end += this.stride) {
            const sums = this.running[this.running.length - 1].slice();
            this.addEach(sums, end - this.stride, end);
            this.running.push(sums);
        }
    }

    /**
     * @param {Float64Array} bySite
     * @param {number} start
     * @param {number} end
     */
    addEach(bySite, start, end) {
        const {sites, weights} = this;
        for (let cell = start | 0; cell < end; cell++) bySite[sites[cell]] += weights[cell];
    }

    /**
     * As addEach, but through the running sums where it can.
     * @param {Float64Array} bySite
     * @param {number} start
     * @param {number} end
     */
    addRun(bySite, start, end) {
        const {stride, running} = this;
        const [first, last] = [Math.ceil(start / stride), Math.floor(end / stride)];
        if (first >= last) {
            this.addEach(bySite, start, end);
            return;
        }
        this.addEach(bySite, start, first * stride);
        this.addEach(bySite, last * stride, end);
        const low = running[first];
        const high = running[last];
        for (let site = 0; site < bySite.length; site++) bySite[site] += high[site] - low[site];
    }

    /**
     * Adds the cells of some buckets to their sites, and returns whether there were any.
     * @param {Float64Array} bySite
     * @param {(width: number, bucket: number) => boolean} isWanted
     */
    add(bySite, isWanted) {
        const run = {start: 0, end: 0};
        for (const {width, bucket, start, end} of this.buckets) {
            if (!isWanted(width, bucket)) continue;
            if (start !== run.end) {
                this.addRun(bySite, run.start, run.end);
                run.start = start;
            }
            run.end = end;
        }
        this.addRun(bySite, run.start, run.end);
        return run.end > 0;
    }
}

class ReportMetric {
    /**
     * @param {MetricTable} table
     * @param {number[]} widths of the buckets, by timeline
     */
    constructor(table, widths) {
        const [symbols, nodes, sites] = [table.symbols, table.nodes, table.sites].map(unpack);
        /** @type {(rows: Float64Array, at: number, skipped?: number) => Int32Array} */
        const column = (rows, at, skipped = 0) => {
            const width = rows === symbols ? 4 : 3;
            const values = new Int32Array(rows.length / width + skipped);
            for (let i = skipped; i < values.length; i++)
                values[i] = rows[width * (i - skipped) + at];
            return values;
        };
        this.table = table;
        this.categories = column(symbols, 0);
        this.files = column(symbols, 1);
        this.wholeTotals = Float64Array.from(table.names, (_, i) => unpackSign(symbols[4 * i + 2]));
        /** By symbol, as in model/view/reduced.h. */
        this.losses = column(symbols, 3);
        this.mergedSymbol = table.isMerged ? table.names.length - 1 : -1;
        this.parents = column(nodes, 0, 1).map((distance, node) => node - distance);
        this.symbols = column(nodes, 1, 1);
        this.kinds = column(nodes, 2, 1);
        /** By node: one past its last descendant. */
        this.ends = this.parents.map((_, node) => node + 1);
        for (let node = this.ends.length - 1; node > 0; node--) {
            const parent = this.parents[node];
            this.ends[parent] = Math.max(this.ends[parent], this.ends[node]);
        }
        /** By node: 1 unless its method is also among its callers. */
        this.isOutermost = new Uint8Array(this.ends.length);
        const heldUntil = new Int32Array(table.names.length);
        for (let node = 1; node < this.ends.length; node++) {
            if (node < heldUntil[this.symbols[node]]) continue;
            this.isOutermost[node] = 1;
            heldUntil[this.symbols[node]] = this.ends[node];
        }
        let node = 0;
        this.siteNodes = column(sites, 0).map((step) => node += step);
        this.siteThreads = column(sites, 1);
        this.siteLines = column(sites, 2);
        /** By node: the first of its sites, if it has any. */
        this.firstSites = new Int32Array(this.ends.length);
        for (let site = this.siteNodes.length - 1; site >= 0; site--)
            this.firstSites[this.siteNodes[site]] = site;
        this.hasOtherThreads = this.siteThreads.includes(table.threads.length + 1);
        this.cells = new ReportCells(table.cells, widths, this.siteNodes.length);
        this.hasNegatives = table.isMerged && this.cells.weights.some((weight) => weight < 0);
    }

    /**
     * @param {?TimeWindow} span
     * @param {number} thread -1 for all
     * @returns {MetricSums}
     */
    sum(span, thread) {
        const {cells, siteThreads} = this;
        const bySite = new Float64Array(siteThreads.length);
        const hasOthers = cells.buckets.some(({width}) => width !== 0 && width !== span?.width);
        const isApart =
            span !== null && hasOthers && !cells.buckets.some(({width}) => width === span.width);
        const cut = isApart ? null : span;
        let untimed = 0;
        if (cells.add(bySite, (width) => !cut || width === 0) && cut) {
            for (let site = 0; site < bySite.length; site++)
                if (thread < 0 || siteThreads[site] === thread) untimed += bySite[site];
        }
        if (cut)
            cells.add(bySite, (width, i) => width === cut.width && i >= cut.first && i < cut.end);
        const {self, byThread} = this.sumSites(bySite, thread);
        const {totals, methodSelf, methodTotals} = this.sumNodes(self);
        const sums = {total: totals[0], bySite, self, totals, byThread, methodSelf};
        const reach = {untimed, isApart, leavesOut: cut !== null && hasOthers};
        return {
            ...sums,
            ...reach,
            methodTotals: cut || thread >= 0 ? methodTotals : this.wholeTotals
        };
    }

    /**
     * @param {Float64Array} bySite in which other threads' sites become 0
     * @param {number} thread -1 for all
     */
    sumSites(bySite, thread) {
        const {siteNodes, siteThreads} = this;
        const byThread = new Float64Array(this.table.threads.length + 2);
        const self = new Float64Array(this.parents.length);
        const sums = {self, byThread};
        for (let site = 0; site < bySite.length; site++) {
            byThread[siteThreads[site]] += bySite[site];
            if (thread >= 0 && siteThreads[site] !== thread) bySite[site] = 0;
            self[siteNodes[site]] += bySite[site];
        }
        return sums;
    }

    /** @param {Float64Array} self by node */
    sumNodes(self) {
        const {parents, symbols, isOutermost} = this;
        const totals = self.slice();
        const methodSelf = new Float64Array(this.table.names.length);
        const methodTotals = new Float64Array(methodSelf.length);
        const sums = {totals, methodSelf, methodTotals};
        for (let node = parents.length - 1; node > 0; node--) {
            const total = totals[node];
            totals[parents[node]] += total;
            methodSelf[symbols[node]] += self[node];
            methodTotals[symbols[node]] += total * isOutermost[node];
        }
        return sums;
    }

    /**
     * Sums nodes' totals by symbol, counting a stack once for each.
     * @param {Float64Array} totals by node
     * @param {Iterable<number>} nodes in rising order
     * @param {(node: number) => number} symbolOf the symbol that a node counts for, or -1
     */
    gather(totals, nodes, symbolOf) {
        const sums = new Float64Array(this.table.names.length);
        const countedUntil = new Int32Array(sums.length);
        for (const node of nodes) {
            const symbol = totals[node] === 0 ? -1 : symbolOf(node);
            if (symbol >= 0 && node >= countedUntil[symbol]) {
                sums[symbol] += totals[node];
                countedUntil[symbol] = this.ends[node];
            }
        }
        return sums;
    }

    /**
     * A method's nodes, their children and their sites, each in rising order.
     * @param {number} method
     */
    placesOf(method) {
        const {symbols, ends, siteNodes} = this;
        const [nodes, children, sites] = /** @type {number[][]} */ ([[], [], []]);
        for (let node = 0; (node = symbols.indexOf(method, node + 1)) > 0;) {
            nodes.push(node);
            for (let child = node + 1; child < ends[node]; child = ends[child])
                children.push(child);
            for (let site = this.firstSites[node]; siteNodes[site] === node; site++)
                sites.push(site);
        }
        return {nodes, children: Int32Array.from(children).sort(), sites};
    }

    /**
     * The weight that passes between a method and each of its callers and callees, by symbol, and
     * its self weight by line.
     * @param {MetricSums} sums
     * @param {number} method
     */
    neighbours(sums, method) {
        const {parents, symbols, siteLines} = this;
        const {nodes, children, sites} = this.placesOf(method);
        const caller = (/** @type {number} */ node) => parents[node] ? symbols[parents[node]] : -1;
        /** @type {Map<number, number>} */
        const lines = new Map();
        for (const site of sites) {
            const weight = sums.bySite[site];
            if (weight !== 0)
                lines.set(siteLines[site], (lines.get(siteLines[site]) ?? 0) + weight);
        }
        return {
            callers: this.gather(sums.totals, nodes, caller),
            callees: this.gather(sums.totals, children, (node) => symbols[node]),
            lines,
        };
    }
}
