/* A flame graph's SVG elements, as in render/flame/draw.c and heading.c. */
/* global FLAME_CATEGORY, FlameLabels */
/* exported FLAME, flameElement, FlamePainter */
'use strict';

/**
 * The graph's options and colours, from the `data-look` of its element.
 * @typedef {object} FlameLook
 * @property {boolean} inverted
 * @property {number} narrow pixels below which frames are merged with their neighbours
 * @property {boolean} omits frames are left out instead,
 * @property {number} least if they are a smaller part of the whole than this
 * @property {number} maxRows
 * @property {{name: string, shades: string[]}[]} categories
 * @property {{name: string, least: number, fill: string, ink: string}[]} grades
 * @property {string} ground
 * @property {string} ink
 * @property {string} faint
 */

const FLAME = {
    margin: 10,
    row: 16,
    baseline: 11.5,
    column: 11 * 0.61,
    leastLabelled: 26.2,
    controls: 30,
    paper: 720,  // the width within the margins of A4
    match: '#ee6fe0',
    sans: {'font-family': 'system-ui,\'Segoe UI\',Helvetica,Arial,sans-serif', 'font-size': 12},
};

/**
 * Appends an element. Text is only ever set as text.
 * @param {Element} parent
 * @param {string} name
 * @param {Record<string, string|number>} [attributes]
 * @param {string} [text]
 */
function flameElement(parent, name, attributes = {}, text = '') {
    const element = document.createElementNS('http://www.w3.org/2000/svg', name);
    for (const key in attributes) element.setAttribute(key, String(attributes[key]));
    if (text) element.textContent = text;
    return parent.appendChild(element);
}

class FlamePainter {
    /**
     * @param {FlameLayout} layout
     * @param {number} top where the rows start
     * @param {?Uint8Array} matches by symbol, during a search
     */
    constructor(layout, top, matches) {
        this.layout = layout;
        this.tree = layout.tree;
        this.look = layout.look;
        this.top = top;
        this.matches = matches;
        /** @type {Map<string, string[]>} small shapes by colour and opacity; elements are slow */
        this.paths = new Map();
        /** @type {Map<number, {fill: string, ink: string}>} */
        this.colourOfSymbol = new Map();
    }

    /**
     * Draws the legend, and returns where it ends.
     * @param {Element} group
     * @param {FlameLook} look
     * @param {FlameTree} tree
     * @param {number} width
     * @param {number} y
     */
    static legend(group, look, tree, width, y) {
        const {before} = tree.data;
        const used = look.categories.map((_, i, all) => (i + 1) % all.length)
                         .filter((i) => tree.hasCategory(i))
                         .map((i) => look.categories[i])
                         .map(({name, shades}) => ({name, fill: shades[shades.length >> 1]}));
        const font = {...FLAME.sans, class: 'flame-faint', fill: look.faint};
        let x = FLAME.margin;
        group.textContent = '';
        for (const {name, fill} of before ? look.grades : used) {
            const length = 16 + Math.floor(name.length * 12 * 0.61);
            if (x > FLAME.margin && x + length > width - FLAME.margin)
                [x, y] = [FLAME.margin, y + 18];
            flameElement(group, 'rect', {x, y: y + 2, width: 11, height: 11, fill});
            flameElement(group, 'text', {x: x + 16, y: y + 12, ...font}, name);
            x += length + 12;
        }
        return y + 18;
    }

    /** @param {number} depth */
    y(depth) {
        const {layout} = this;
        const row = layout.row(depth);
        if (this.look.inverted) return this.top + layout.heightOf(row);
        return this.top + layout.height - layout.heightOf(row + 1);
    }

    /**
     * Of a box. Low rows have no gap between them.
     * @param {number} depth
     */
    height(depth) {
        const {layout} = this;
        return layout.row(depth) < layout.fullRows ? FLAME.row - 1 : layout.lowHeight;
    }

    /** @param {FlameFrame} frame */
    categoryOf(frame) {
        return frame.parent ? this.tree.data.categories[frame.symbol] : FLAME_CATEGORY.marker;
    }

    /** @param {FlameFrame} frame */
    category(frame) {
        return this.look.categories[this.categoryOf(frame)];
    }

    /**
     * The step of a differential graph's scale, counted from the middle.
     * @param {FlameFrame} frame
     */
    step(frame) {
        const middle = this.look.grades.length >> 1;
        if (frame.fate !== 0) return frame.fate * middle;
        const change = this.tree.change(frame);
        const rises = this.look.grades.slice(middle + 1, -1);
        return Math.sign(change) *
            rises.filter(({least}) => Math.abs(change) + 1e-9 >= least).length;
    }

    /** @param {FlameBox} box */
    isMatch({frame, narrow}) {
        const matches = this.matches;
        return !!matches && (narrow.length > 0 ? narrow : [frame]).some((f) => matches[f.symbol]);
    }

    /** @param {FlameBox} box */
    colours(box) {
        const {grades, ink} = this.look;
        if (this.isMatch(box)) return {fill: FLAME.match, ink};
        if (this.tree.data.before) return grades[(grades.length >> 1) + this.step(box.frame)];
        let widest = box.narrow[0] ?? box.frame;
        for (const frame of box.narrow) widest = frame.size > widest.size ? frame : widest;
        let colours = this.colourOfSymbol.get(widest.symbol);
        if (!colours) {
            const {shades} = this.category(widest);
            const {application, library, jdk} = FLAME_CATEGORY;
            const isJava = [application, library, jdk].includes(this.categoryOf(widest));
            const hash = FlameLabels.hash(this.tree.name(widest), isJava);
            colours = {fill: shades[hash % shades.length], ink};
            this.colourOfSymbol.set(widest.symbol, colours);
        }
        return colours;
    }

    /**
     * @param {string} paint a colour and an opacity
     * @param {number} x
     * @param {number} y
     * @param {number} width
     * @param {number} height
     */
    addToPath(paint, x, y, width, height) {
        // Whole numbers become text much faster, so lengths across are in hundredths of a pixel.
        const size = Math.round(width * 100);
        let parts = this.paths.get(paint);
        if (!parts) this.paths.set(paint, parts = []);
        parts.push(`M${Math.round(x * 100)} ${y}h${size}v${height}h-${size}`);
    }

    /** @param {FlameSpire} spire */
    paintSpire({frame, x, symbols}) {
        const {grades} = this.look;
        const {shades} = this.category(frame);
        const fill = this.tree.data.before ? grades[(grades.length >> 1) * (frame.fate + 1)].fill :
                                             shades[shades.length >> 1];
        const [foot, tip] = [frame.depth + 1, frame.depth + symbols.length];
        const [upper, lower] = this.look.inverted ? [foot, tip] : [tip, foot];
        const height = this.y(lower) + this.height(lower) - this.y(upper);
        this.addToPath(`${fill} 0.6`, FLAME.margin + x, this.y(upper), 1, height);
        symbols.forEach((symbol, i) => {
            if (this.matches?.[symbol]) {
                const [y, height] = [this.y(foot + i), this.height(foot + i)];
                this.addToPath(`${FLAME.match} 1`, FLAME.margin + x, y, 1, height);
            }
        });
    }

    /**
     * @param {Element} group
     * @param {FlameBox} box
     * @param {string} ink
     */
    paintLabel(group, {frame, x, width}, ink) {
        if (width < FLAME.leastLabelled) return;
        let room = Math.floor((width - 6) / FLAME.column);
        const {before, after} = this.tree.scales;
        const COLUMNS_BEFORE_RATIO = 18;
        const name = this.tree.name(frame);
        const hasRatio = this.tree.data.before && this.step(frame) !== 0;
        const ratio =
            hasRatio ? FlameLabels.ratio(frame.totalBefore * before, frame.total * after) : '';
        const showsRatio = hasRatio &&
            room > ratio.length + Math.min(FlameLabels.columns(name), COLUMNS_BEFORE_RATIO);
        room -= showsRatio ? ratio.length + 1 : 0;
        /** @type {Record<string, string|number>} */
        const place = {x: FLAME.margin + x + 3, y: this.y(frame.depth) + FLAME.baseline};
        if (ink !== this.look.ink) place.fill = ink;
        flameElement(group, 'text', place, FlameLabels.label(name, room));
        const end = {x: FLAME.margin + x + width - 3, 'text-anchor': 'end'};
        if (showsRatio) flameElement(group, 'text', {...place, ...end}, ratio);
    }

    /**
     * @param {Element} parent
     * @param {FlameBox} box
     */
    paintBox(parent, box) {
        const LEAST_ELEMENT_WIDTH = 8;
        const {fill, ink} = this.colours(box);
        const [x, y] = [FLAME.margin + box.x, this.y(box.frame.depth)];
        const width = box.width - Math.min(0.5, box.width / 8);
        const height = this.height(box.frame.depth);
        const isPale = box.narrow.length > 0 ||
            (box.frame.depth < this.layout.zoomed.depth && ink === this.look.ink);
        const opacity = isPale && fill !== FLAME.match ? 0.6 : 1;
        if (box.width < LEAST_ELEMENT_WIDTH) {
            this.addToPath(`${fill} ${opacity}`, x, y, width, height);
            return;
        }
        const group = flameElement(parent, 'g');
        flameElement(group, 'title', {}, FlameLabels.title(this.tree, box.frame));
        const rect = flameElement(group, 'rect', {x, y, width, height, fill});
        if (opacity < 1) rect.setAttribute('fill-opacity', String(opacity));
        if (box.narrow.length === 0 && height === FLAME.row - 1) this.paintLabel(group, box, ink);
    }

    /**
     * @param {Element} parent whose content is replaced
     * @param {number} height rows that start further down are left out
     */
    paint(parent, height) {
        parent.textContent = '';
        this.paths.clear();
        const small = flameElement(parent, 'g', {transform: 'scale(0.01 1)'});
        for (const spire of this.layout.spires)
            if (this.y(spire.frame.depth + 1) <= height) this.paintSpire(spire);
        for (const level of this.layout.levels.filter((_, depth) => this.y(depth) <= height))
            this.layout.joined(level).forEach((box) => this.paintBox(parent, box));
        const isMatch = (/** @type {string} */ paint) => Number(paint.startsWith(FLAME.match));
        for (const [paint, parts] of [...this.paths].sort(([a], [b]) => isMatch(a) - isMatch(b))) {
            const [fill, opacity] = paint.split(' ');
            flameElement(small, 'path', {d: parts.join(''), fill, 'fill-opacity': opacity});
        }
        for (const {start, size} of this.layout.gaps) {
            const place = {x: FLAME.margin + 3, y: this.y(start) + FLAME.baseline};
            flameElement(
                parent, 'text', {...place, class: 'flame-faint', fill: this.look.faint},
                `⋮ ${FlameLabels.exact(size)} rows are not drawn`);
        }
    }
}
