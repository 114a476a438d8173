/* The outline of a flame graph's chosen box, and the card that describes it. */
/* global FLAME, flameElement, FlameLabels */
/* exported FlameTooltip */
'use strict';

class FlameTooltip {
    /** @param {Element} svg */
    constructor(svg) {
        this.group = flameElement(
            svg, 'g', {class: 'flame-tip', 'aria-live': 'polite', 'pointer-events': 'none'});
        this.card = flameElement(this.group, 'g');
        this.width = 0;
        this.height = 0;
        this.emptyTitle = flameElement(this.group, 'title');
        this.hide();
    }

    hide() {
        this.group.textContent = '';
        this.emptyTitle.remove();
    }

    /**
     * Keeps the browser's own tooltip for an element from covering the card.
     * @param {Element} element
     */
    silence(element) {
        element.append(this.emptyTitle);
    }

    /**
     * The lines after the name.
     * @param {FlamePainter} painter
     * @param {FlameFrame} frame
     */
    static details(painter, frame) {
        const KINDS = ['', 'interpreted', 'C1-compiled', 'compiled', 'inlined', 'native method'];
        const {tree} = painter;
        const {zoomed} = painter.layout;
        const weight = (/** @type {number} */ value) =>
            `${FlameLabels.rounded(value, tree.data)}, ${FlameLabels.fixed(tree.percent(value))}%`;
        const lacks = tree.lacks(frame);
        const mark = tree.hasNegatives ? '≈ ' : '≥ ';
        const lines = tree.data.before ? FlameLabels.changes(tree, frame) : [
            `Total: ${lacks.total ? mark : ''}${weight(frame.total)}`,
            `Self: ${lacks.self ? mark : ''}${weight(frame.self)}`
        ];
        if (tree.data.before && (lacks.total || lacks.self))
            lines.push('More of either side may lie in merged frames.');
        if (zoomed.parent && frame.depth > zoomed.depth && !tree.data.before && !lacks.total)
            lines[0] += ` (${FlameLabels.fixed(100 * frame.size / zoomed.size)}% of the zoom)`;
        const kinds = KINDS.filter((kind, bit) => kind && frame.kinds >> bit & 1);
        if (frame.parent) lines.push([painter.category(frame).name, ...kinds].join(' · '));
        return lines;
    }

    /**
     * @param {FlamePainter} painter
     * @param {FlameBox} box
     * @param {number} graphWidth
     */
    show(painter, box, graphWidth) {
        const {ground, ink, faint} = painter.look;
        const room = Math.max(10, Math.min(110, Math.floor((graphWidth - 24) / FLAME.column)));
        const wrap = (/** @type {string} */ text) =>
            FlameLabels.cut(text, 6 * room).match(RegExp(`.{1,${room}}`, 'gsu')) ?? [];
        const name = wrap(painter.tree.name(box.frame));
        const lines = [...name, ...FlameTooltip.details(painter, box.frame).flatMap(wrap)];
        this.width = Math.max(...lines.map(FlameLabels.columns)) * FLAME.column + 16;
        this.height = lines.length * FLAME.row + 10;
        this.group.textContent = '';
        flameElement(this.group, 'rect', {
            class: 'flame-mark',
            x: FLAME.margin + box.x,
            y: painter.y(box.frame.depth) - 0.5,
            width: Math.max(box.width, 1),
            height: painter.height(box.frame.depth) + 1,
            fill: 'none',
            stroke: ink,
            'stroke-width': 1.5
        });
        this.card = flameElement(this.group, 'g');
        flameElement(this.card, 'rect', {
            class: 'flame-card',
            width: this.width,
            height: this.height,
            rx: 4,
            fill: ground,
            stroke: faint
        });
        for (const [i, line] of lines.entries()) {
            const font = {
                class: 'flame-ink',
                fill: ink,
                'font-weight': i < name.length ? 'bold' : 'normal'
            };
            flameElement(this.card, 'text', {x: 8, y: 17 + i * FLAME.row, ...font}, line);
        }
    }

    /**
     * Puts the card under the row at `y`, or over it if it would pass `bottom`.
     * @param {number} x
     * @param {number} y
     * @param {number} right
     * @param {number} bottom
     */
    place(x, y, right, bottom) {
        const left = Math.round(Math.max(2, Math.min(x, right - 2 - this.width)));
        const below = y + FLAME.row + 6;
        const top = below + this.height < bottom ? below : Math.max(y - this.height - 6, 0);
        this.card.setAttribute('transform', `translate(${left + 0.5} ${top + 0.5})`);
    }
}
