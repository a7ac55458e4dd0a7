'use client';

import type { ReactNode } from 'react';
import type { Client } from '@/client/client';
import { useEdit } from '@/components/data/edit';
import { Dialog, DialogActions } from './dialog';
import { Form, FormError, Submit } from './form';

interface ConfirmProps {
  trigger: ReactNode;
  title: string;
  description: ReactNode;
  /** The confirming button's text, which names the deed. */
  action: string;
  onConfirm: (api: Client) => Promise<unknown>;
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
  const edit = useEdit({ values: {}, send: onConfirm, done, onDone: close });
  return (
    <Form edit={edit}>
      <FormError />
      <DialogActions>
        <Submit variant="danger">{action}</Submit>
      </DialogActions>
    </Form>
  );
}
