import { Refusal } from './errors';

/** For `catch`: rethrows a refusal with the path that its cause has in a larger input. */
export function movedTo(pathOf: (path: Refusal['path']) => Refusal['path']): (error: unknown) => never {
  return (error) => {
    throw error instanceof Refusal ? new Refusal(error.kind, error.message, pathOf(error.path)) : error;
  };
}
