/* Starts the graph of an SVG file, with a search field, and keeps its state in the address. */
/* global FlameGraph, flameElement */
'use strict';

/**
 * The tree as the file holds it: `up` is how far back each node's parent is.
 * @typedef {Omit<FlameData, 'parents'> & {up: number[]}} FlameTable
 */

(() => {
    const source =
        document.currentScript?.previousElementSibling ?? document.getElementById('flame-table');
    const svg = source?.closest('svg');
    if (!source || !svg) return;
    /** @type {FlameTable} */
    const table = JSON.parse(source.textContent ?? '');
    const fieldWidth = Math.min(280, Math.floor(Number(svg.getAttribute('width')) / 3));
    const graph = new FlameGraph(svg, {isDrawn: true, indent: fieldWidth + 8, onChange: save});
    const field = /** @type {HTMLInputElement} */ (
        document.createElementNS('http://www.w3.org/1999/xhtml', 'input'));

    /** @param {FlameState} state */
    function save({zoom, search}) {
        const pairs = [['zoom', zoom.join('.')], ['s', search]].filter(([, value]) => value);
        try {
            history.replaceState(null, '', `#${new URLSearchParams(pairs)}`);
        } catch {
            // A sandboxed frame has no address to keep.
        }
    }

    /** `?s=` is what flamegraph.pl's files take. */
    function load() {
        const pairs = new URLSearchParams(`${location.hash.slice(1)}&${location.search.slice(1)}`);
        field.value = pairs.get('s') ?? '';
        return {zoom: pairs.get('zoom')?.split('.').map(Number) ?? [], search: field.value};
    }

    function addField() {
        Object.assign(
            field,
            {type: 'search', placeholder: 'Search by regular expression  /', spellcheck: false});
        field.setAttribute('aria-label', 'Search by regular expression');
        Object.assign(field.style, {
            display: 'block',
            boxSizing: 'border-box',
            width: '100%',
            height: '23px',
            padding: '0 7px',
            font: 'inherit',
            border: '1px solid #b9c0ca',
            borderRadius: '4px',
            outlineOffset: '-2px'
        });
        flameElement(graph.bar, 'foreignObject', {width: fieldWidth, height: 23}).append(field);
        field.addEventListener('input', () => graph.change({search: field.value}));
    }

    /** @param {KeyboardEvent} event */
    function press(event) {
        const isInField = event.target === field;
        const hasModifier = event.ctrlKey || event.metaKey;
        const {key} = event;
        if (event.defaultPrevented) return;
        if (key === 'F3' || (key === 'f' && hasModifier) || (key === '/' && !isInField)) {
            field.focus({preventScroll: true});
            field.select();
        } else if (key === 'Escape') {
            field.value = '';
            graph.change({search: ''});
            graph.svg.focus({preventScroll: true});
        } else if (key === 'Enter' && isInField) {
            graph.svg.focus({preventScroll: true});
            graph.press('n');
        } else {
            return;
        }
        event.preventDefault();
    }

    /** Keeps the heading and the controls in sight while a tall graph is scrolled. */
    function pinHead() {
        const size = {width: graph.width, height: graph.top - 2};
        const band = flameElement(graph.head, 'rect', {...size, fill: graph.look.ground});
        const rule =
            flameElement(graph.head, 'rect', {...size, y: size.height, height: 1, fill: '#d5d9df'});
        graph.head.prepend(band, ...graph.svg.querySelectorAll('.flame-heading, .flame-legend'));
        const follow = () => {
            graph.covered = graph.top < innerHeight / 3 ? graph.top : 0;
            const y = graph.covered ? Math.max(graph.visible().top, 0) : 0;
            graph.head.setAttribute('transform', `translate(0 ${y})`);
            // Typing in a field that lies in the padding would scroll.
            const padding = document.activeElement === field ? 0 : graph.covered;
            graph.svg.style.scrollPaddingTop = `${padding}px`;
            rule.setAttribute('opacity', y > 0 ? '1' : '0');
        };
        addEventListener('scroll', follow);
        addEventListener('resize', follow);
        field.addEventListener('focus', follow);
        follow();
    }

    addField();
    graph.setState(load());
    graph.show({...table, parents: table.up.map((distance, node) => node - distance)});
    graph.svg.addEventListener('keydown', press);
    addEventListener('hashchange', () => graph.setState(load()));
    if (svg.parentNode !== document) return;
    Object.assign(graph.svg.style, {margin: '0 auto', outline: 'none'});
    // The top of a tall graph is almost empty, so start at its root.
    if (!graph.look.inverted) scrollTo(0, graph.svg.getBoundingClientRect().height);
    pinHead();
    if (window === parent) graph.svg.focus({preventScroll: true});
})();
