'use client';

import { useEffect } from 'react';
import { DOUBLE_CLICK_MS } from '@/policy/repeat';

// How far a hand moves the pointer between two clicks.
const SLACK_PX = 4;

/**
 * The first click on a button may open a dialog, close one or change what it shows. The second click of a double click
 * would then land on whatever has come under the pointer, such as the backdrop of a secret that is shown only once.
 */
export function useDoubleClickGuard(): void {
  useEffect(() => {
    let first: { button: Element; x: number; y: number; at: number } | null = null;
    let swallowing = false;

    function isSecond({ target, clientX, clientY, timeStamp, detail }: MouseEvent): boolean {
      if (!first || first.button.contains(target as Node)) return false;
      // A click, unlike a pointer's event, has the system's own count, which may allow a slower hand more time.
      if (detail < 2 && timeStamp - first.at > DOUBLE_CLICK_MS) return false;
      return Math.hypot(clientX - first.x, clientY - first.y) <= SLACK_PX;
    }
    function guard(event: MouseEvent): void {
      // A click by the keyboard has no place.
      if (event.type === 'click' && event.detail === 0) return;
      if (event.type === 'pointerdown') swallowing = isSecond(event);
      if (event.type === 'click') swallowing ||= isSecond(event);
      if (swallowing) {
        event.preventDefault();
        event.stopPropagation();
      } else if (event.type === 'click') {
        const button = event.target instanceof Element && event.target.closest('button');
        first = button ? { button, x: event.clientX, y: event.clientY, at: event.timeStamp } : null;
      }
    }

    const stop = new AbortController();
    for (const type of ['pointerdown', 'pointerup', 'click'] as const)
      window.addEventListener(type, guard, { capture: true, signal: stop.signal });
    return () => stop.abort();
  }, []);
}
