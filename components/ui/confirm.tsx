'use client';

import type { ReactNode } from 'react';
import { useAction } from '@/components/data/use-api';
import { Button } from './button';
import { Dialog, DialogActions } from './dialog';
import { Form, FormError } from './form';

interface ConfirmProps {
  trigger: ReactNode;
  title: string;
  description: ReactNode;
  /** The confirming button's text, which names the deed. */
  action: string;
  onConfirm: () => Promise<unknown>;
  /** A toast to show afterwards. */
  done?: string;
}

/** Asks before a destructive call, makes it, and stays open with the reason if it fails. */
export function Confirm({ trigger, title, description, ...deed }: ConfirmProps): ReactNode {
  return (
    <Dialog trigger={trigger} title={title} description={description}>
      {(close) => <ConfirmForm {...deed} close={close} />}
    </Dialog>
  );
}

function ConfirmForm({
  action,
  onConfirm,
  done,
  close,
}: Pick<ConfirmProps, 'action' | 'onConfirm' | 'done'> & { close: () => void }): ReactNode {
  const confirm = useAction(onConfirm, { done, onDone: close, inline: true });
  return (
    <Form onSubmit={() => confirm.mutate()}>
      <FormError error={confirm.error} />
      <DialogActions>
        <Button type="submit" variant="danger" busy={confirm.isPending}>
          {action}
        </Button>
      </DialogActions>
    </Form>
  );
}
