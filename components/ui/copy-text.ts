import { IS_FRAMED } from '@/components/shell/embedded';

/** Rejects if the browser refuses. A frame needs its page's permission for the Clipboard API, and none for the older way. */
export async function copyText(text: string): Promise<void> {
  if (IS_FRAMED) {
    let copied = false;
    const fill = (event: ClipboardEvent): void => {
      event.clipboardData?.setData('text/plain', text);
      event.preventDefault();
      copied = true;
    };
    document.addEventListener('copy', fill);
    document.execCommand('copy');
    document.removeEventListener('copy', fill);
    if (copied) return;
  }
  await navigator.clipboard.writeText(text);
}
