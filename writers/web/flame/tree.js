/* A flame graph's tree. Its frames are made only when they are wide enough to be looked into. */
/* global FLAME_CATEGORY, FlameFrame, FlameLabels */
/* exported FlameTree */
'use strict';

/** What follows from a call tree whatever its weights, and so is kept when only they change. */
class FlameShape {
    /** @param {FlameData} data */
    constructor(data) {
        const {parents, symbols, categories} = this.data = data;
        const count = parents.length;
        const firstChild = this.firstChild = new Int32Array(count);
        const nextSibling = this.nextSibling = new Int32Array(count);
        for (let node = count - 1; node > 0; node--) {
            nextSibling[node] = firstChild[parents[node]];
            firstChild[parents[node]] = node;
        }
        /** By node: the thread at the root of its stack, or 0. */
        this.threads = new Int32Array(count);
        /** @type {number[][]} */
        this.nodesByCategory = [];
        for (let node = 1; node < count; node++) {
            const category = categories[symbols[node]];
            const isThread =
                data.hasThreadRoots && parents[node] === 0 && category === FLAME_CATEGORY.thread;
            this.threads[node] = isThread ? node : this.threads[parents[node]];
            if (!this.nodesByCategory[category]) this.nodesByCategory[category] = [];
            this.nodesByCategory[category].push(node);
        }
    }

    /** @param {FlameData} data */
    fits({parents, symbols, categories}) {
        const {data} = this;
        return parents === data.parents && symbols === data.symbols &&
            categories === data.categories;
    }
}

class FlameTree {
    /**
     * @param {FlameData} data
     * @param {FlameShape} [shape] of an earlier tree, to be used again if it fits
     */
    constructor(data, shape) {
        const {parents, self, before} = data;
        const count = parents.length;
        /** @param {ArrayLike<number>} own */
        const sum = (own) => {
            const sums = new Float64Array(own);
            for (let node = count - 1; node > 0; node--) sums[parents[node]] += sums[node];
            return sums;
        };
        this.data = data;
        this.shape = shape?.fits(data) ? shape : new FlameShape(data);
        this.totals = data.totals ?? sum(self);
        this.totalsBefore = before ? sum(before) : null;
        const [after, earlier] = [this.totals[0], this.totalsBefore?.[0] ?? 0];
        /** @type {FlameScales} */
        this.scales = data.scales ?? {
            before: earlier ? 100 / Math.abs(earlier) : 0,
            after: after ? 100 / Math.abs(after) : 0,
            basis: 'share',
            unit: data.unit,
            baseline: data,
        };
        this.hasNegatives = FlameTree.hasNegative(self) || FlameTree.hasNegative(before ?? []);
        const isPlain = !before && !this.hasNegatives;
        this.ownSizes = isPlain ? self : this.measure();
        this.sizes = isPlain ? this.totals : sum(this.ownSizes);
        /** By symbol, within groupStacks: its child's place plus 1. Otherwise all 0. */
        this.places = new Int32Array(data.reverse ? data.names.length : 0);
        this.root = this.frameOfNode(null, 0);
        if (data.reverse) this.root.stacks = this.listStacks();
    }

    /** @param {ArrayLike<number>} weights */
    static hasNegative(weights) {
        for (let i = 0; i < weights.length; i++)
            if (weights[i] < 0) return true;
        return false;
    }

    /** Each node's own size, where that is not simply its weight. */
    measure() {
        const {data: {self, before}, scales} = this;
        const sizes = new Float64Array(self.length);
        for (let node = 0; node < sizes.length; node++) {
            const now = Math.abs(self[node]);
            sizes[node] =
                before ? now * scales.after + Math.abs(before[node]) * scales.before : now;
        }
        return sizes;
    }

    /** @param {number} category */
    hasCategory(category) {
        const {sizes, shape} = this;
        return !!shape.nodesByCategory[category]?.some((node) => sizes[node] > 0);
    }

    /**
     * @param {?FlameFrame} parent
     * @param {number} node
     */
    frameOfNode(parent, node) {
        const frame = new FlameFrame(parent, parent ? this.data.symbols[node] : -1);
        frame.node = node;
        frame.kinds = this.data.kinds?.[node] ?? 0;
        frame.size = this.sizes[node];
        frame.self = this.data.self[node];
        frame.total = this.totals[node];
        frame.selfBefore = this.data.before?.[node] ?? 0;
        frame.totalBefore = this.totalsBefore?.[node] ?? 0;
        const thread = this.shape.threads[node];
        if (this.data.isReversed && parent && node !== thread) {
            const isLeaf = parent.node === thread;
            frame.self = isLeaf ? frame.total : 0;
            frame.selfBefore = isLeaf ? frame.totalBefore : 0;
        }
        return frame;
    }

    listStacks() {
        const {ownSizes, shape: {threads}} = this;
        const stacks = new Int32Array(2 * threads.length);
        let end = 0;
        for (let node = 1; node < threads.length; node++) {
            if (ownSizes[node] === 0) continue;
            stacks[end++] = node;
            stacks[end++] = threads[node] || node;
        }
        return stacks.subarray(0, end);
    }

    /**
     * What follows a node in a reversed stack, or 0.
     * @param {number} leaf
     * @param {number} node
     */
    after(leaf, node) {
        const thread = this.shape.threads[leaf];
        const next = node === thread ? leaf : this.data.parents[node];
        return next === thread ? 0 : next;
    }

    /**
     * @param {FlameFrame} frame
     * @param {Int32Array} stacks
     */
    groupStacks(frame, stacks) {
        const {places, ownSizes, data: {symbols, self, before, kinds}} = this;
        /** @type {FlameFrame[]} */
        const children = [];
        /** @type {number[]} of each child's `stacks` */
        const lengths = [];
        for (let i = 0; i < stacks.length; i += 2) {
            const leaf = stacks[i];
            const node = stacks[i + 1];
            if (node === 0) continue;
            const symbol = symbols[node];
            if (places[symbol] === 0) {
                places[symbol] = children.push(new FlameFrame(frame, symbol));
                lengths.push(0);
            }
            const child = children[places[symbol] - 1];
            lengths[places[symbol] - 1] += 2;
            child.kinds |= kinds ? kinds[node] : 0;
            child.size += ownSizes[leaf];
            child.total += self[leaf];
            child.totalBefore += before ? before[leaf] : 0;
            if (node === leaf) {
                child.self += self[leaf];
                child.selfBefore += before ? before[leaf] : 0;
            }
        }
        this.dealStacks(stacks, children, lengths);
        for (const {symbol} of children) places[symbol] = 0;
        return children;
    }

    /**
     * Gives each child its stacks, one node further on. They share one array.
     * @param {Int32Array} stacks
     * @param {FlameFrame[]} children
     * @param {number[]} lengths
     */
    dealStacks(stacks, children, lengths) {
        const {places, data: {symbols}} = this;
        const dealt = new Int32Array(stacks.length);
        let end = 0;
        const cursors = children.map((child, i) => {
            child.stacks = dealt.subarray(end, end += lengths[i]);
            return end - lengths[i];
        });
        for (let i = 0; i < stacks.length; i += 2) {
            const node = stacks[i + 1];
            if (node === 0) continue;
            const place = places[symbols[node]] - 1;
            dealt[cursors[place]++] = stacks[i];
            dealt[cursors[place]++] = this.after(stacks[i], node);
        }
    }

    /**
     * @param {FlameFrame} frame
     * @returns {FlameFrame[]}
     */
    children(frame) {
        if (frame.children) return frame.children;
        const children = frame.stacks ? this.groupStacks(frame, frame.stacks) : [];
        const {firstChild, nextSibling} = this.shape;
        for (let node = frame.stacks ? 0 : firstChild[frame.node]; node > 0;
             node = nextSibling[node])
            if (this.sizes[node] > 0) children.push(this.frameOfNode(frame, node));
        frame.children = children.sort((a, b) => a.symbol - b.symbol);
        return children;
    }

    /**
     * The symbols beyond a frame, in the one stack that lies at an offset into its size.
     * @param {FlameFrame} frame
     * @param {number} offset
     */
    stackAt(frame, offset) {
        const path = [];
        const stacks = frame.stacks;
        if (stacks) {
            let at = 0;
            for (; at + 2 < stacks.length && offset >= this.ownSizes[stacks[at]]; at += 2)
                offset -= this.ownSizes[stacks[at]];
            for (let node = stacks[at + 1]; node > 0; node = this.after(stacks[at], node))
                path.push(this.data.symbols[node]);
            return path;
        }
        const {sizes, shape: {firstChild, nextSibling}} = this;
        for (let node = firstChild[frame.node]; node > 0;) {
            if (sizes[node] > 0 && offset < sizes[node]) {
                path.push(this.data.symbols[node]);
                node = firstChild[node];
            } else {
                offset -= sizes[node];
                node = nextSibling[node];
            }
        }
        return path;
    }

    /**
     * The frame that symbols lead to from the root, or as near to it as they lead.
     * @param {number[]} path
     */
    find(path) {
        let frame = this.root;
        for (const symbol of path) {
            const child = this.children(frame).find((candidate) => candidate.symbol === symbol);
            if (!child) break;
            frame = child;
        }
        return frame;
    }

    /**
     * The frames from the root to this one.
     * @param {FlameFrame} frame
     */
    lineage(frame) {
        const frames = [frame];
        for (let at = frame.parent; at; at = at.parent) frames.push(at);
        return frames.reverse();
    }

    /** @param {number} symbol */
    isMerged(symbol) {
        const {mergedSymbol, categories} = this.data;
        return symbol === mergedSymbol || categories[symbol] === FLAME_CATEGORY.merged;
    }

    /**
     * Whether some of a frame's total, and of its self weight, may lie in merged frames. Merging
     * keeps the weight of each path that it leaves, but reversing and folding join paths anew.
     * @param {FlameFrame} frame
     */
    lacks(frame) {
        const {reverse, isFolded} = this.data;
        if (!reverse && !isFolded) return {total: false, self: false};
        /** @type {(parent: FlameFrame, but?: FlameFrame) => boolean} */
        const hasMerged = (parent, but) =>
            this.children(parent).some((child) => child !== but && this.isMerged(child.symbol));
        const total = this.lineage(frame).some((at) => at.parent && hasMerged(at.parent, at));
        if (reverse) return {total, self: total && frame.self !== 0};
        return {total, self: total || hasMerged(frame)};
    }

    /**
     * The weight of the stacks that hold a matching frame, each counted once, and of the others
     * that have lost frames and so might.
     * @param {Uint8Array} matches by symbol
     */
    weigh(matches) {
        const {parents, symbols, self, before} = this.data;
        const [MATCHED, MERGED] = [1, 2];
        const marks = matches.map((isMatch, symbol) => this.isMerged(symbol) ? MERGED : isMatch);
        const held = new Uint8Array(parents.length);
        const sum = new FlameFrame(null, -1);
        let [unknown, hasUnknown] = [0, false];
        for (let node = 1; node < parents.length; node++) {
            held[node] = held[parents[node]] | marks[symbols[node]];
            if (held[node] & MATCHED) {
                sum.total += self[node];
                sum.totalBefore += before ? before[node] : 0;
            } else if (held[node]) {
                unknown += Math.abs(self[node]);
                if (self[node] !== 0 || before?.[node]) hasUnknown = true;
            }
        }
        return {sum, unknown, hasUnknown};
    }

    /**
     * Whether a matching frame lies beyond this one.
     * @param {FlameFrame} frame
     * @param {Uint8Array} matches by symbol
     */
    leadsTo(frame, matches) {
        const {stacks} = frame;
        const {symbols} = this.data;
        for (let at = 0; stacks && at < stacks.length; at += 2) {
            for (let node = stacks[at + 1]; node > 0; node = this.after(stacks[at], node))
                if (matches[symbols[node]]) return true;
        }
        const waiting = stacks ? [] : [frame.node];
        const {firstChild, nextSibling} = this.shape;
        for (const parent of waiting) {
            for (let node = firstChild[parent]; node > 0; node = nextSibling[node]) {
                if (this.sizes[node] === 0) continue;
                if (matches[symbols[node]]) return true;
                waiting.push(node);
            }
        }
        return false;
    }

    /** @param {FlameFrame} frame */
    name(frame) {
        if (frame.count > 1) return `[${FlameLabels.exact(frame.count)} narrow frames]`;
        return frame.parent ? FlameLabels.printable(this.data.names[frame.symbol]) : 'all';
    }

    /** @param {number} weight */
    percent(weight) {
        const whole = this.data.before ? this.root.total : this.root.size;
        return whole ? 100 * weight / whole : 0;
    }

    /**
     * How far a frame's total moved, as a percentage of the baseline's whole weight.
     * @param {FlameFrame} frame
     */
    change(frame) {
        const {before, after} = this.scales;
        const whole = Math.abs(this.root.totalBefore * before || this.root.total * after);
        return whole ? 100 * (frame.total * after - frame.totalBefore * before) / whole : 0;
    }
}
