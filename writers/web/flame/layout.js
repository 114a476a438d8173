/* Where a flame graph's boxes go, as in render/flame/layout.c, but for any zoom. */
/* global FlameFrame */
/* exported FlameLayout */
'use strict';

/**
 * @typedef {object} FlameBox
 * @property {FlameFrame} frame what it stands for, which may be the sum of several
 * @property {FlameFrame[]} narrow those frames, if they are too narrow for boxes of their own
 * @property {number} x
 * @property {number} width
 */

/**
 * One pixel's width of the stacks beyond a narrow frame.
 * @typedef {{frame: FlameFrame, x: number, symbols: number[]}} FlameSpire
 */

class FlameLayout {
    /**
     * @param {FlameTree} tree
     * @param {FlameFrame} zoomed the frame that fills the width
     * @param {number} width in pixels
     * @param {FlameLook} look
     */
    constructor(tree, zoomed, width, look) {
        this.tree = tree;
        this.look = look;
        this.zoomed = zoomed;
        this.scale = zoomed.size > 0 ? width / zoomed.size : 0;
        /** @type {FlameBox[][]} by depth, from left to right */
        this.levels = tree.lineage(zoomed).map((frame) => [{frame, narrow: [], x: 0, width}]);
        /** @type {FlameSpire[]} */
        this.spires = [];
        for (let level = this.levels[zoomed.depth];;) {
            /** @type {FlameBox[]} */
            const next = [];
            for (const box of level.filter(({narrow}) => narrow.length === 0))
                this.placeChildren(box, next);
            if (next.length === 0) break;
            this.levels.push(level = next);
        }
        this.depths = this.levels.length;
        this.clipSpires();
        /** @type {{start: number, size: number}[]} depths that share one row, and have no boxes */
        this.gaps = [];
        this.cutGaps();
        this.rows = this.row(this.depths - 1) + 1;
    }

    /**
     * @param {FlameBox} parent
     * @param {FlameBox[]} level
     */
    placeChildren(parent, level) {
        const MERGED = this.look.categories.length - 1;
        let x = parent.x;
        for (const frame of this.tree.children(parent.frame)) {
            const width = frame.size * this.scale;
            const box = {frame, narrow: [], x, width};
            x += width;
            if (this.look.omits) {
                const isMerged = this.tree.data.categories[frame.symbol] === MERGED;
                if (!isMerged && width >= this.look.narrow * (1 - 1e-9)) level.push(box);
            } else if (width >= this.look.narrow) {
                level.push(box);
            } else {
                this.addNarrow(box, level);
            }
        }
    }

    /**
     * @param {FlameBox} box
     * @param {FlameBox[]} level
     */
    addNarrow(box, level) {
        const {frame} = box;
        for (let x = Math.ceil(box.x - 0.5); x + 0.5 < box.x + box.width; x++) {
            const symbols = this.tree.stackAt(frame, (x + 0.5 - box.x) / this.scale);
            if (symbols.length > 0) this.spires.push({frame, x, symbols});
        }
        box.narrow.push(frame);
        level.push(box);
    }

    /**
     * A level as it is drawn: narrow siblings that touch share a box.
     * @param {FlameBox[]} level
     */
    static joined(level) {
        /** @type {FlameBox[]} */
        const boxes = [];
        for (const box of level) {
            const {frame, narrow} = box;
            let run = boxes[boxes.length - 1];
            if (!narrow.length || !run?.narrow.length || run.frame.parent !== frame.parent) {
                boxes.push(box);
                continue;
            }
            if (run.narrow.length === 1) {
                run = {...run, frame: new FlameFrame(frame.parent, -1), narrow: [run.frame]};
                run.frame.add(run.narrow[0]);
                boxes[boxes.length - 1] = run;
            }
            run.frame.add(frame);
            run.frame.count = run.narrow.push(frame);
            run.width += box.width;
        }
        return boxes;
    }

    clipSpires() {
        const HEADROOM = 4;
        for (const {frame, symbols} of this.spires) {
            symbols.splice(this.levels.length + HEADROOM - frame.depth - 1);
            this.depths = Math.max(this.depths, frame.depth + 1 + symbols.length);
        }
    }

    /** Keeps both ends of a very deep graph, and the rows that follow the zoomed frame. */
    cutGaps() {
        const {maxRows} = this.look;
        const quarter = Math.floor(maxRows / 4);
        let excess = this.depths - maxRows;
        const callers = Math.min(excess, this.zoomed.depth - quarter);
        if (callers > 0) {
            this.gaps.push({start: quarter >> 1, size: callers + 1});
            excess -= callers;
        }
        if (excess > 0)
            this.gaps.push({start: maxRows - quarter + Math.max(callers, 0), size: excess + 1});
        for (const {start, size} of this.gaps) this.levels.fill([], start, start + size);
    }

    /**
     * The row of a depth, counted from the root's.
     * @param {number} depth
     */
    row(depth) {
        let row = depth;
        for (const {start, size} of this.gaps)
            row -= Math.max(0, Math.min(depth - start, size - 1));
        return row;
    }

    /**
     * @param {number} row
     * @param {number} x
     */
    boxAt(row, x) {
        let depth = row;
        for (const {start, size} of this.gaps) depth += depth > start ? size - 1 : 0;
        return this.levels[depth]?.find((box) => x >= box.x && x < box.x + box.width) ?? null;
    }
}
