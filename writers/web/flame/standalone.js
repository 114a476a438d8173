/* Starts the graph of an SVG file, with its controls, and keeps its state in the address. */
/* global FLAME, flameElement, FlameFolding, FlameGraph */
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
    const data = {...table, parents: table.up.map((distance, node) => node - distance)};
    const drawnWidth = Number(svg.getAttribute('width'));
    const fieldWidth = Math.min(280, Math.floor(drawnWidth / 3));
    const boxWidth = drawnWidth >= 600 && FlameFolding.isPossible(data) ? 120 : 0;
    const graph =
        new FlameGraph(svg, {isDrawn: true, indent: fieldWidth + boxWidth + 8, onChange: save});
    /** @type {(name: string) => HTMLElement} */
    const html = (name) => document.createElementNS('http://www.w3.org/1999/xhtml', name);
    const [field, box] = /** @type {HTMLInputElement[]} */ ([html('input'), html('input')]);
    /** Without a script, these scale the picture to its window. */
    const scalers = svg.querySelectorAll('set');
    const fillsWindow = scalers.length > 0 && svg.parentNode === document;
    const heading = /** @type {SVGGElement} */ (svg.querySelector('.flame-heading'));

    /** @param {FlameState} state */
    function save({zoom, search, fold}) {
        const pairs = [['zoom', zoom.join('.')], ['s', search], ['fold', fold ? '1' : '']].filter(
            ([, value]) => value);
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
        box.checked = pairs.get('fold') === '1';
        const zoom = pairs.get('zoom')?.split('.').map(Number) ?? [];
        return {zoom, search: field.value, fold: box.checked};
    }

    function addField() {
        Object.assign(field, {
            type: 'search',
            placeholder: 'Search by text or regular expression  /',
            spellcheck: false
        });
        field.setAttribute('aria-label', 'Search by text or regular expression');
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

    function addFoldBox() {
        const label = html('label');
        box.type = 'checkbox';
        label.title = 'Fold JDK and library frames into the application frame that called them';
        label.append(box, 'Fold libraries');
        Object.assign(
            label.style, {display: 'flex', alignItems: 'center', gap: '2px', height: '100%'});
        flameElement(graph.bar, 'foreignObject', {x: fieldWidth + 6, width: boxWidth, height: 23})
            .append(label);
        box.addEventListener('change', () => graph.change({fold: box.checked, zoom: []}));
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

    /**
     * The heading's lines are already broken, so the graph cannot be narrower than they are.
     * @param {number} room in pixels
     */
    function widthFor(room) {
        const least = Math.max(heading.getBBox().width + 2 * FLAME.margin, 600);
        return Math.floor(Math.max(room, least));
    }

    function fitWindow() {
        const width = fillsWindow ? widthFor(document.documentElement.clientWidth) : drawnWidth;
        if (width !== graph.width) graph.resize(width);
    }

    /** A graph that is laid out for the paper keeps its labels' size. */
    function fitPaper() {
        addEventListener('beforeprint', () => {
            if (fillsWindow) graph.resize(widthFor(FLAME.paper));
            graph.head.removeAttribute('transform');
            graph.bar.setAttribute('visibility', 'hidden');
        });
        addEventListener('afterprint', () => {
            graph.bar.removeAttribute('visibility');
            dispatchEvent(new Event('resize'));
        });
    }

    /** Keeps the heading and the controls in sight while a tall graph is scrolled. */
    function pinHead() {
        const band = flameElement(graph.head, 'rect', {width: '100%', fill: graph.look.ground});
        const rule = flameElement(graph.head, 'rect', {width: '100%', height: 1, fill: '#d5d9df'});
        graph.head.prepend(band, ...graph.svg.querySelectorAll('.flame-heading, .flame-legend'));
        const follow = () => {
            band.setAttribute('height', String(graph.top - 2));
            rule.setAttribute('y', String(graph.top - 2));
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
        box.addEventListener('change', follow);
        follow();
    }

    scalers.forEach((scaler) => scaler.remove());
    if (fillsWindow) graph.width = widthFor(document.documentElement.clientWidth);
    addField();
    if (boxWidth > 0) addFoldBox();
    graph.setState(load());
    graph.show(data);
    graph.svg.addEventListener('keydown', press);
    addEventListener('hashchange', () => graph.setState(load()));
    if (svg.parentNode !== document) return;
    Object.assign(graph.svg.style, {margin: '0 auto', outline: 'none'});
    fitWindow();
    addEventListener('resize', () => matchMedia('print').matches || fitWindow());
    // A scroll bar that comes or goes takes room too.
    visualViewport?.addEventListener('resize', () => matchMedia('print').matches || fitWindow());
    fitPaper();
    // The top of a tall graph is almost empty, so start at its root.
    if (!graph.look.inverted) scrollTo(0, graph.svg.getBoundingClientRect().height);
    pinHead();
    if (window === parent) graph.svg.focus({preventScroll: true});
})();
