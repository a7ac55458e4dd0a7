export { EditorPage as default } from '@/components/lab/editor-page';
