/* Starts the page's parts, and adds the bar that says and sets what they show. */
/* global Dom, ReportMethods, ReportPauses, ReportState, ReportTrack, Show */
/* global commandOf, startDifference, startFlameGraph, startThreads */
'use strict';

(() => {
    /**
     * @param {HTMLSelectElement} select
     * @param {string[][]} options each one's text and value
     * @param {string} value
     */
    function offer(select, options, value) {
        if (select.dataset.options !== JSON.stringify(options))
            select.replaceChildren(...options.map(([text, key]) => new Option(text, key)));
        select.dataset.options = JSON.stringify(options);
        select.value = value;
        if (select.parentElement) select.parentElement.hidden = options.length < 2;
    }

    /**
     * @param {ReportState} state
     * @param {HTMLElement} bar
     */
    function addChoosers(state, bar) {
        const metric = Dom.make('select', {id: 'choose-metric'});
        const thread = Dom.make('select', {id: 'choose-thread'});
        metric.onchange = () => state.choose({metric: metric.value, zoom: '', method: ''});
        thread.onchange = () => state.choose({thread: thread.value});
        const idle = Dom.make('input', {id: 'show-idle', type: 'checkbox'});
        const idleLabel = Dom.make('label', {}, idle, 'Idle threads');
        idle.onchange = () => state.choose({idle: idle.checked ? 'show' : '', zoom: ''});
        bar.append(Dom.label('Metric', metric), Dom.label('Thread', thread), idleLabel);
        state.listeners.push(() => {
            const {table, hasOtherThreads} = state.metric;
            idleLabel.hidden = !state.table.withIdle;
            idle.checked = state.showsIdle;
            const names = table.threads.length < 2 && state.thread < 0 ?
                [] :
                state.threadNames.slice(1, hasOtherThreads ? undefined : -1);
            offer(metric, state.data.metrics.map(({title, key}) => [title, key]), table.key);
            offer(
                thread, [['All threads', ''], ...names.map((name) => [name, name])],
                state.thread < 0 ? '' : state.choices.thread);
        });
    }

    /**
     * @param {ReportState} state
     * @param {HTMLElement} bar
     * @param {() => string[]} describe what the window holds
     */
    function addWindow(state, bar, describe) {
        const fields =
            ['from', 'to'].map((end) => Dom.make('input', {id: `window-${end}`, type: 'number'}));
        const clear = Dom.button('Whole run', () => state.clearWindow());
        const status = Dom.make('span', {id: 'window-status'});
        status.setAttribute('role', 'status');
        for (const field of fields) {
            field.onchange = () => {
                // A bound that passes the other takes that along to the run's edge.
                const isCrossed = fields[0].valueAsNumber >= fields[1].valueAsNumber;
                const [from, to] = fields.map(
                    (end) => end.value && (end === field || !isCrossed) ?
                        `${Math.max(end.valueAsNumber, 0)}s` :
                        '');
                state.choose({from, to}, true);
            };
        }
        const [from, to] = [Dom.label('From', fields[0]), Dom.label('to', fields[1])];
        bar.append(Dom.make('span', {className: 'bounds'}, from, 's', to, 's'), clear, status);
        state.listeners.push(() => {
            const {track, window: span} = state;
            const {width} = state.data.timelines[track.timeline];
            const [min, max, step] =
                [track.first, track.end, 1].map((bucket) => Show.seconds(bucket * width));
            [(span ?? track).first, (span ?? track).end].forEach(
                (bucket, i) => Object.assign(
                    fields[i], {min, max, step, value: Show.seconds(bucket * width)}));
            clear.disabled = !span;
            document.body.classList.toggle('narrowed', span !== null);
            status.textContent = span ? describe().join(' · ') : '';
        });
    }

    /**
     * @param {ReportState} state
     * @param {HTMLElement} section
     */
    function addCommand(state, section) {
        const flags = Dom.make('code', {id: 'window-flags'});
        const hint = Dom.make('span', {id: 'window-hint'});
        const usual =
            section.id === 'timeline' ? 'Drag over the charts to look at a part of the run.' : '';
        section.firstElementChild?.after(Dom.make('p', {className: 'aside'}, hint, flags));
        state.listeners.push(() => {
            const command = commandOf(state);
            hint.textContent = command.words || usual;
            flags.textContent = command.flags;
        });
    }

    /**
     * @param {ReportState} state
     * @param {HTMLElement} bar
     */
    function addComplaints(state, bar) {
        const line = Dom.make('p', {id: 'complaints'});
        line.setAttribute('role', 'alert');
        bar.append(line);
        state.listeners.push(() => {
            const text = state.complaints.join(' ');
            if (line.textContent !== text) line.textContent = text;
            line.hidden = !text;
            bar.hidden = !text && !bar.querySelector('label:not([hidden])');
        });
    }

    /**
     * Keeps sections, and whatever Tab leads to, from under the bars that stay at the top.
     * @param {HTMLElement} bar
     */
    function keepClear(bar) {
        const measure = () =>
            document.documentElement.style.setProperty('--scope', `${bar.offsetHeight}px`);
        measure();
        new ResizeObserver(measure).observe(bar);
        document.addEventListener(
            'keydown',
            ({key}) =>
                key === 'Tab' && setTimeout(() => {
                    const section = document.activeElement?.closest('main > section');
                    if (!section || !document.activeElement) return;
                    const covered =
                        parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) +
                        parseFloat(getComputedStyle(section).scrollMarginTop);
                    const {top} = document.activeElement.getBoundingClientRect();
                    if (top < covered) scrollBy(0, top - covered);
                }));
    }

    /**
     * A link within the page must not lose what is chosen.
     * @param {ReportState} state
     */
    function followLinks(state) {
        // A finding's link names a whole state, which the address then takes.
        for (const link of document.querySelectorAll('a[data-view]'))
            link.setAttribute('href', `#${link.getAttribute('data-view')}`);
        document.addEventListener('click', (event) => {
            const link = /** @type {Element} */ (event.target).closest('a[href^="#"]');
            const at = link?.getAttribute('href')?.slice(1) ?? '';
            const target = document.getElementById(at);
            if (!target || event.ctrlKey || event.metaKey) return;
            event.preventDefault();
            state.choose({at});
        });
    }

    /** @type {ReportData} */
    const data = JSON.parse(document.getElementById('report-data')?.textContent ?? '');
    const [timeline, flames, methods, gc, threads, difference] = [
        'timeline', 'flame-graph', 'methods', 'gc', 'threads', 'difference'
    ].map((id) => document.getElementById(id));
    /** @type {NodeListOf<HTMLElement>} */
    const figures = document.querySelectorAll('.track');
    const tracks = [...figures].map((figure) => new ReportTrack(figure));
    const state = new ReportState(data, tracks);
    const bar = Dom.make('div', {className: 'scope'});
    document.documentElement.classList.add('scripted');
    tracks.forEach((track) => track.start(state));
    const pauses = gc && data.gc ? new ReportPauses(state, data.gc, gc) : null;
    if (flames) {
        addChoosers(state, bar);
        startFlameGraph(state, flames);
    }
    if (difference) startDifference(state, difference);
    if (methods) new ReportMethods(state, methods);
    if (threads) startThreads(state, threads);
    if (timeline && (flames || pauses)) {
        addWindow(state, bar, () => {
            const table = flames ? state.metric.table : null;
            const weight = table && table.key !== 'gc_pause' && !state.sums.isApart ?
                Show.weight(state.sums.total, table) :
                '';
            return [weight, pauses?.brief ?? ''].filter(Boolean);
        });
    }
    const firstCut = timeline ?? flames;
    if (firstCut && (flames || pauses)) addCommand(state, firstCut);
    addComplaints(state, bar);
    followLinks(state);
    state.redraw();
    firstCut?.before(bar);
    keepClear(bar);
    state.address.restore();
    addEventListener(
        'beforeprint',
        () => document.querySelectorAll('details').forEach((part) => part.open = true));
})();
