/* The timeline: choosing a window by pointer or keys, and reading values under the pointer. */
/* global Dom, Show */
/* exported ReportTrack */
'use strict';

class ReportTrack {
    /** @param {HTMLElement} figure */
    constructor(figure) {
        this.timeline = Number(figure.dataset.timeline);
        this.first = Number(figure.dataset.first);
        this.end = this.first + Number(figure.dataset.buckets);
        this.area = /** @type {HTMLElement} */ (figure.querySelector('.lanes'));
        this.band = Dom.make('div', {className: 'band', hidden: true});
        this.cursor = Dom.make('div', {className: 'cursor', hidden: true});
        this.overlay = Dom.make('div', {className: 'overlay', tabIndex: 0}, this.band, this.cursor);
        this.overlay.setAttribute('role', 'application');
        this.overlay.setAttribute(
            'aria-label',
            'Time window. Left and right arrows move it, with Shift they resize it, and Escape ' +
                'shows the whole run.');
        this.area.prepend(this.overlay);
        /** @type {NodeListOf<HTMLElement>} */
        const lanes = figure.querySelectorAll('.lane[data-readings]');
        this.lanes = [...lanes].map((lane) => {
            const note = /** @type {HTMLElement} */ (lane.querySelector('.note'));
            const readings = lane.dataset.readings?.split('|') ?? [];
            return {lane, note, readings, usual: note.textContent};
        });
        /** @type {?{anchor: number, x: number, hasMoved: boolean}} */
        this.drag = null;
    }

    /** @param {ReportState} state */
    start(state) {
        const {area} = this;
        area.addEventListener('pointerdown', (event) => this.press(state, event));
        area.addEventListener('pointermove', (event) => this.move(state, event));
        area.addEventListener('pointerup', (event) => this.release(state, event));
        area.addEventListener('pointerleave', () => this.read(state, null));
        area.addEventListener('pointercancel', () => {
            this.drag = null;
            this.draw(state);
        });
        this.overlay.addEventListener('keydown', (event) => this.step(state, event));
        for (const {lane} of this.lanes) {
            const {thread} = lane.dataset;
            const title = lane.querySelector('b');
            if (!title) continue;
            title.title = title.textContent ?? '';
            if (thread === undefined) continue;
            const toggle = () =>
                state.choose({thread: state.choices.thread === thread ? '' : thread});
            title.replaceChildren(Dom.button(title.title, toggle, 'link'));
        }
        state.listeners.push(() => this.draw(state));
    }

    /** @param {PointerEvent} event */
    bucketAt(event) {
        const {left, width} = this.overlay.getBoundingClientRect();
        const bucket =
            this.first + Math.floor((event.clientX - left) / width * (this.end - this.first));
        return Math.min(Math.max(bucket, this.first), this.end - 1);
    }

    /** @param {PointerEvent} event */
    isOverPlot(event) {
        const target = /** @type {Element} */ (event.target);
        return event.clientX >= this.overlay.getBoundingClientRect().left - 12 &&
            !target.closest('summary, a, button');
    }

    /**
     * The window, if it cuts this timeline.
     * @param {ReportState} state
     */
    windowOf(state) {
        const span = state.window;
        return span?.width === state.data.timelines[this.timeline].width ? span : null;
    }

    /**
     * @param {ReportState} state
     * @param {PointerEvent} event
     */
    press(state, event) {
        if (event.button !== 0 || !this.isOverPlot(event)) return;
        const span = this.windowOf(state);
        const {left, right} = this.band.getBoundingClientRect();
        const isNear = (/** @type {number} */ edge) => Math.abs(event.clientX - edge) <= 5;
        let anchor = this.bucketAt(event);
        if (span && isNear(right))
            anchor = span.first;
        else if (span && isNear(left))
            anchor = span.end - 1;
        this.drag = {anchor, x: event.clientX, hasMoved: false};
        this.area.setPointerCapture(event.pointerId);
    }

    /**
     * @param {number} anchor
     * @param {PointerEvent} event
     * @returns {[number, number]}
     */
    dragged(anchor, event) {
        const bucket = this.bucketAt(event);
        return [Math.min(anchor, bucket), Math.max(anchor, bucket) + 1];
    }

    /**
     * @param {ReportState} state
     * @param {PointerEvent} event
     */
    move(state, event) {
        const {drag} = this;
        this.read(state, drag || this.isOverPlot(event) ? this.bucketAt(event) : null);
        if (!drag || !(drag.hasMoved || Math.abs(event.clientX - drag.x) > 3)) return;
        drag.hasMoved = true;
        this.place(this.band, ...this.dragged(drag.anchor, event));
    }

    /**
     * A click clears the window, or without one chooses a bucket.
     * @param {ReportState} state
     * @param {PointerEvent} event
     */
    release(state, event) {
        const {drag} = this;
        this.drag = null;
        if (!drag) return;
        if (!drag.hasMoved && state.window)
            state.clearWindow();
        else
            state.chooseWindow(this, ...this.dragged(drag.anchor, event));
    }

    /**
     * @param {ReportState} state
     * @param {KeyboardEvent} event
     */
    step(state, event) {
        const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key];
        if (event.key === 'Escape') state.clearWindow();
        if (!direction || event.altKey || event.metaKey) return;
        event.preventDefault();
        const count = this.end - this.first;
        const stride = event.ctrlKey ? 1 : Math.ceil(count / 50);
        const span = this.windowOf(state);
        const steps = (state.table?.steps ?? []).filter(({timeline}) => timeline === this.timeline);
        if (!span) {
            state.chooseWindow(this, this.first, this.first + Math.ceil(count / 10), true);
        } else if (steps.length > 0) {
            const first = Math.max(steps.findIndex((step) => step.end > span.first), 0);
            const last = steps.filter((step) => step.first < span.end).length - 1;
            const [from, to] =
                [steps[event.shiftKey ? first : first + direction], steps[last + direction]];
            if (from && to && from.first < to.end)
                state.chooseWindow(this, from.first, to.end, true);
        } else if (event.shiftKey) {
            const end = Math.max(span.end + direction * stride, span.first + 1);
            state.chooseWindow(this, span.first, Math.min(end, this.end), true);
        } else {
            const shift = direction < 0 ? -Math.min(stride, span.first - this.first) :
                                          Math.min(stride, this.end - span.end);
            state.chooseWindow(this, span.first + shift, span.end + shift, true);
        }
    }

    /**
     * @param {HTMLElement} element
     * @param {number} first
     * @param {number} end
     */
    place(element, first, end) {
        const percent = (/** @type {number} */ bucket) =>
            Math.min(Math.max(100 * (bucket - this.first) / (this.end - this.first), 0), 100);
        element.hidden = false;
        element.style.left = `${percent(first)}%`;
        element.style.width = `${percent(end) - percent(first)}%`;
    }

    /**
     * Shows each lane's highest value in a bucket, in place of its note.
     * @param {ReportState} state
     * @param {?number} bucket
     */
    read(state, bucket) {
        this.cursor.hidden = true;
        this.area.classList.toggle('reading', bucket !== null);
        for (const {lane, note, readings, usual} of this.lanes) {
            const value = bucket === null ? null : readings[bucket - this.first];
            const suffix = lane.matches('.strip') ? '' : lane.dataset.suffix ?? '';
            note.textContent = value === null ? usual :
                value                         ? (value + suffix).replace(/^1 samples/, '1 sample') :
                                                '–';
        }
        if (bucket === null) return;
        this.place(this.cursor, bucket, bucket + 1);
        const {width} = state.data.timelines[this.timeline];
        this.cursor.dataset.time = `${Show.seconds(bucket * width)} s`;
    }

    /** @param {ReportState} state */
    draw(state) {
        const span = this.windowOf(state);
        this.band.hidden = true;
        if (span) this.place(this.band, span.first, span.end);
        for (const {lane} of this.lanes) {
            const isChosen = lane.dataset.thread === state.choices.thread;
            lane.classList.toggle('chosen', isChosen);
            lane.querySelector('button')?.setAttribute('aria-pressed', String(isChosen));
        }
    }
}
