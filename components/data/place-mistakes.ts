import { ApiError, type Cause } from '@/client/api-error';

/** For `catch` in a form's `send`: moves each cause to the control that `controlOf` names, where that is not its field's. */
export function placeMistakes(controlOf: (cause: Cause) => string | false | undefined): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ApiError)) throw error;
    const causes = error.causes.map((cause) => {
      const control = controlOf(cause);
      return control ? { ...cause, field: [control] } : cause;
    });
    throw new ApiError(error.status, causes, error.answer);
  };
}
