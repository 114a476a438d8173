/* What the reader has chosen, and the figures that follow from it. */
/* global ReportAddress, ReportMetric, Show */
/* exported ReportState */
'use strict';

/**
 * Each is empty unless it was chosen.
 * @typedef {object} Choices
 * @property {string} metric
 * @property {string} thread a name, or ReportState.OTHERS
 * @property {string} idle "show" for idle threads too
 * @property {string} from a duration, as after --from
 * @property {string} to
 * @property {string} clock the timeline that was dragged over, unless it is the first drawn
 * @property {string} reverse "1" or "0"
 * @property {string} fold "1" to fold libraries in the flame graphs
 * @property {string} zoom
 * @property {string} search
 * @property {string} diff the differential graph's zoom
 * @property {string} method
 * @property {string} sort
 * @property {string} filter
 * @property {string} at the id of the section to open the page at
 */

/** @typedef {{timeline: number, first: number, end: number}} TrackRange in buckets */

class ReportState {
    static get OTHERS() {
        return '[other threads]';
    }

    /**
     * @param {ReportData} data
     * @param {TrackRange[]} tracks
     */
    constructor(data, tracks) {
        this.data = data;
        this.tracks = tracks;
        this.address = new ReportAddress(() => this.redraw());
        /** @type {Map<MetricTable, ReportMetric>} */
        this.unpacked = new Map();
        /** @type {?{key: string, sums: MetricSums}} */
        this.summed = null;
        /** @type {(() => void)[]} */
        this.listeners = [];
        this.redrawTime = 0;
    }

    get choices() {
        return this.address.choices;
    }

    /**
     * @param {Partial<Choices>} choices with `at`, the page also goes there
     * @param {boolean} [isSmallStep] see ReportAddress.change
     */
    choose(choices, isSmallStep = false) {
        this.address.change(choices, isSmallStep);
        this.redraw();
        if (!choices.at) return;
        this.address.scroll();
        const target = document.getElementById(choices.at);
        if (target) target.tabIndex = -1;
        target?.focus({preventScroll: true});
    }

    redraw() {
        const start = performance.now();
        for (const listener of this.listeners) listener();
        this.redrawTime = performance.now() - start;
    }

    /** The timeline on which the window was chosen. */
    get track() {
        const {clock} = this.choices;
        return this.tracks.find(({timeline}) => String(timeline) === clock) ?? this.tracks[0];
    }

    /**
     * The milliseconds of a duration such as "1m30s", or of bare seconds. NaN if it is neither.
     * @param {string} text
     */
    static milliseconds(text) {
        /** @type {Record<string, number>} */
        const UNITS = {'ns': 1e-6, 'us': 1e-3, 'µs': 1e-3, 'ms': 1, 's': 1e3, 'm': 6e4, 'h': 36e5};
        let sum = 0;
        const rest = (/\d$/.test(text) ? `${text}s` : text)
                         .replace(/(\d+\.?\d*|\.\d+)([nuµm]?s|m|h)/gy, (_, amount, unit) => {
                             sum += amount * UNITS[unit];
                             return '';
                         });
        return rest ? NaN : sum;
    }

    /**
     * It is widened to whole buckets, and to whole steps of a metric that has them.
     * @returns {?TimeWindow}
     */
    get window() {
        const {track, choices: {from, to}} = this;
        if (!track || (!from && !to)) return null;
        const {width} = this.data.timelines[track.timeline];
        const bucket = (/** @type {string} */ bound) =>
            Number((ReportState.milliseconds(bound) / width).toFixed(6));
        let first = Math.max(Math.floor(bucket(from)), track.first);
        let end = Math.min(to ? Math.ceil(bucket(to)) : Infinity, track.end);
        if (!(first < end)) return null;
        for (const step of this.table?.steps ?? []) {
            if (step.timeline === track.timeline && step.first < end && first < step.end)
                [first, end] = [Math.min(first, step.first), Math.max(end, step.end)];
        }
        return {width, first, end};
    }

    /**
     * @param {TrackRange} track
     * @param {number} first
     * @param {number} end
     * @param {boolean} [isSmallStep]
     */
    chooseWindow(track, first, end, isSmallStep) {
        const {width} = this.data.timelines[track.timeline];
        const [from, to] = [first, end].map((bucket) => `${Show.seconds(bucket * width)}s`);
        const clock = track === this.tracks[0] ? '' : String(track.timeline);
        this.choose({from, to, clock}, isSmallStep);
    }

    clearWindow() {
        this.choose({from: '', to: '', clock: ''});
    }

    /** The window in milliseconds, within the bounds with which the report was made. */
    get bounds() {
        const span = this.window;
        if (!span) return null;
        const {from, to} = this.data.timelines[this.track.timeline];
        return {
            from: Math.max(span.first * span.width, from),
            to: Math.min(span.end * span.width, to ?? Infinity),
        };
    }

    /** "from 12 s to 30 s", or nothing. */
    get windowWords() {
        const {bounds} = this;
        return bounds ? `from ${Show.seconds(bounds.from)} s to ${Show.seconds(bounds.to)} s` : '';
    }

    /** The chosen metric's table, as it is without idle threads. Undefined if there is none. */
    get table() {
        const {metrics} = this.data;
        return metrics.find(({key}) => key === this.choices.metric) ?? metrics[0];
    }

    get showsIdle() {
        return this.choices.idle === 'show' && Boolean(this.table?.withIdle);
    }

    get metric() {
        const {timelines} = this.data;
        const table = (this.showsIdle && this.table.withIdle) || this.table;
        const metric =
            this.unpacked.get(table) ?? new ReportMetric(table, timelines.map(({width}) => width));
        this.unpacked.set(table, metric);
        return metric;
    }

    /** The names of the metric's threads, by number. */
    get threadNames() {
        return ['[no thread]', ...this.metric.table.threads, ReportState.OTHERS];
    }

    /** The chosen thread's number, or -1. */
    get thread() {
        return this.threadNames.indexOf(this.choices.thread);
    }

    /** It is the same object for as long as it would hold the same. */
    get sums() {
        const key = JSON.stringify([this.table.key, this.showsIdle, this.window, this.thread]);
        if (this.summed?.key !== key)
            this.summed = {key, sums: this.metric.sum(this.window, this.thread)};
        return this.summed.sums;
    }

    /** "CPU: 1,200 samples in thread main, from 12 s to 30 s." */
    get scopeWords() {
        const {metric: {table}, sums} = this;
        const thread = this.thread < 0 ? '' : ` in ${this.choices.thread}`;
        const span = this.window && !sums.isApart ? `, ${this.windowWords}` : '';
        const idle = this.table.withIdle && !this.showsIdle ? ', without idle threads' : '';
        let words = `${table.title}: ${Show.weight(sums.total, table)}${thread}${span}${idle}.`;
        if (sums.isApart)
            words += ' That is the whole run, as the window is on another clock.';
        else if (sums.untimed !== 0)
            words += ` Weight without a time stays in: ${Show.weight(sums.untimed, table)}.`;
        if (sums.leavesOut) words += ' Inputs on clocks that the window cannot cut are left out.';
        return words;
    }

    /** What was asked for and cannot be shown, and what is shown in its place. */
    get complaints() {
        const {table, choices: {metric, thread, method, from, to}} = this;
        const lines = [];
        const unread = [from, to].find((bound) => isNaN(ReportState.milliseconds(bound)));
        if (unread)
            lines.push(`“${unread}” is no time such as 90s or 1m30s, so the whole run is shown.`);
        else if ((from || to) && !this.window)
            lines.push(`The run has nothing from ${from || 'its start'} to ${
                to || 'its end'}, so all of it is shown.`);
        if (metric && table && metric !== table.key)
            lines.push(`This page has no metric “${metric}”, so ${table.title} is shown.`);
        if (thread && table && this.thread < 0)
            lines.push(`${table.title} lists no thread “${thread}”, so all threads are shown.`);
        if (method && table && !this.metric.table.names.includes(method))
            lines.push(`${table.title} lists no method “${method}”.`);
        return lines;
    }
}
