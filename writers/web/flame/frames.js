/* What a flame graph is given, and its frames. */
/* exported FLAME_CATEGORY, FlameFrame */
'use strict';

/** Of sm_category, in model/names/categories.h. */
const FLAME_CATEGORY = {
    application: 1,
    library: 2,
    jdk: 3,
    marker: 7,
    failed: 8,
    thread: 9,
    merged: 10
};

/**
 * A call tree and its weights. Node 0 is the root, and parents come before their children.
 * @typedef {object} FlameData
 * @property {string[]} names by symbol
 * @property {ArrayLike<number>} categories by symbol: an sm_category
 * @property {ArrayLike<number>} parents by node
 * @property {ArrayLike<number>} symbols by node; siblings are drawn in this order
 * @property {ArrayLike<number>} self by node
 * @property {Float64Array} [totals] by node: `self` with that of its descendants, if it is at hand
 * @property {ArrayLike<number>} [kinds] by node: a bit for each sm_kind
 * @property {ArrayLike<number>} [before] by node: `self` in the baseline of a differential graph
 * @property {FlameScales} [scales] what makes the two sides comparable; by default, percentages
 * @property {string} unit
 * @property {number} [decimals] weights count tenths, hundredths and so on of the unit
 * @property {boolean} [reverse] merge from the leaves
 * @property {boolean} [isReversed] the tree is merged from the leaves already
 * @property {boolean} [isFolded] by folding.js
 * @property {boolean} [hasThreadRoots] a thread stays the root of a reversed stack
 * @property {number} [mergedSymbol] it stands for frames that were left out
 */

/** @typedef {{unit: string, decimals?: number}} FlameUnit */

/**
 * As in analysis/compare/baseline.h: a side's weight times its scale is the figure that is
 * compared.
 * @typedef {object} FlameScales
 * @property {number} before
 * @property {number} after
 * @property {string} basis "share", "absolute" or "per-second"
 * @property {string} unit of a figure that is not a share
 * @property {FlameUnit} baseline of the weights in `before`
 */

class FlameFrame {
    /**
     * @param {?FlameFrame} parent
     * @param {number} symbol -1 for the root, and for several frames in one box
     */
    constructor(parent, symbol) {
        this.parent = parent;
        this.symbol = symbol;
        /** @type {number} */
        this.depth = parent ? parent.depth + 1 : 0;
        this.count = 1;  // of the frames that it stands for
        this.kinds = 0;
        this.size = 0;  // what its width stands for, as in render/flame/tree.h
        this.self = 0;
        this.total = 0;
        this.selfBefore = 0;
        this.totalBefore = 0;
        this.node = 0;
        /** @type {?Int32Array} if reversed: each stack's leaf, then the next of its nodes or 0 */
        this.stacks = null;
        /** @type {?FlameFrame[]} */
        this.children = null;
    }

    /** @param {FlameFrame} part */
    add(part) {
        this.size += part.size;
        this.self += part.self;
        this.total += part.total;
        this.selfBefore += part.selfBefore;
        this.totalBefore += part.totalBefore;
    }

    /** In a differential graph: -1 if it was removed, 1 if it is new, and else 0. */
    get fate() {
        return Number(!this.totalBefore) - Number(!this.total);
    }
}
