'use client';

import clsx from 'clsx';
import { type ComponentProps, createContext, type ReactNode, use, useEffect } from 'react';
import { type FieldValues, FormProvider, get, useController, useFormContext, useFormState } from 'react-hook-form';
import type { Edit } from '@/components/data/edit';
import { Banner } from './banner';
import { Button } from './button';
import { Checkbox, Field, Input, Select, Switch, Textarea } from './fields';

const EditContext = createContext<Pick<Edit<FieldValues>, 'busy' | 'shown'>>({ busy: false, shown: new Set() });

interface FormProps<Values extends FieldValues> {
  edit: Edit<Values>;
  className?: string;
  children: ReactNode;
}

export function Form<Values extends FieldValues>({ edit, className, children }: FormProps<Values>): ReactNode {
  return (
    <FormProvider {...edit.form}>
      <EditContext value={edit}>
        <form
          // The browser's own messages would be in its language, not the portal's.
          noValidate
          className={clsx('grid grid-cols-1 gap-4', className)}
          onSubmit={(event) => {
            event.preventDefault();
            // React hands an event up through a portal, so a form around this one's dialog would get it too.
            event.stopPropagation();
            edit.submit();
          }}
        >
          {children}
        </form>
      </EditContext>
    </FormProvider>
  );
}

/** The mistake at a field, for a control of a screen's own. It takes the mistakes of everything inside that field. */
export function useMistake(name: string): string | undefined {
  const { shown } = use(EditContext);
  useEffect(() => {
    shown.add(name);
    return () => void shown.delete(name);
  }, [shown, name]);
  return (get(useFormState().errors, name) as { message?: string } | undefined)?.message;
}

type Labelled<Props> = Omit<Props, 'name'> & { name: string; label: ReactNode; hint?: ReactNode };

export function TextField({ name, label, hint, className, ...rest }: Labelled<ComponentProps<'input'>>): ReactNode {
  return (
    <Field label={label} hint={hint} error={useMistake(name)} className={className}>
      <Input autoComplete="off" {...rest} {...useFormContext().register(name)} />
    </Field>
  );
}

export function AreaField({ name, label, hint, ...rest }: Labelled<ComponentProps<'textarea'>>): ReactNode {
  return (
    <Field label={label} hint={hint} error={useMistake(name)}>
      <Textarea {...rest} {...useFormContext().register(name)} />
    </Field>
  );
}

/** Controlled, because its options may come after its value. */
export function SelectField({ name, label, hint, className, ...rest }: Labelled<ComponentProps<'select'>>): ReactNode {
  const { field } = useController({ name });
  return (
    <Field label={label} hint={hint} error={useMistake(name)} className={className}>
      <Select {...rest} {...field} disabled={rest.disabled} />
    </Field>
  );
}

/** Holds true or false or, where several share a name and each has a `value`, the list of those that are checked. */
export function CheckField({ name, ...rest }: Omit<Labelled<ComponentProps<'input'>>, 'hint'>): ReactNode {
  return <Checkbox {...rest} {...useFormContext().register(name)} />;
}

export function SwitchField({ name, ...rest }: Labelled<ComponentProps<typeof Switch>>): ReactNode {
  const { field } = useController({ name });
  return <Switch {...rest} name={name} checked={field.value as boolean} onCheckedChange={field.onChange} />;
}

/** What went wrong that no field on screen shows. */
export function FormError(): ReactNode {
  const message = useFormState().errors.root?.message;
  return message && <Banner tone="bad" role="alert" title={message} />;
}

export function Submit({ busy, ...rest }: ComponentProps<typeof Button>): ReactNode {
  return <Button type="submit" variant="primary" {...rest} busy={use(EditContext).busy || busy} />;
}
