import type { Language } from '@/components/shell/preferences';
import accessEn from './access.en.json';
import accessTr from './access.tr.json';
import alertsEn from './alerts.en.json';
import alertsTr from './alerts.tr.json';
import applicationsEn from './applications.en.json';
import applicationsTr from './applications.tr.json';
import catalogEn from './catalog.en.json';
import catalogTr from './catalog.tr.json';
import chartsEn from './charts.en.json';
import chartsTr from './charts.tr.json';
import deliveriesEn from './deliveries.en.json';
import deliveriesTr from './deliveries.tr.json';
import endpointsEn from './endpoints.en.json';
import endpointsTr from './endpoints.tr.json';
import labEn from './lab.en.json';
import labTr from './lab.tr.json';
import messagesEn from './messages.en.json';
import messagesTr from './messages.tr.json';
import overviewEn from './overview.en.json';
import overviewTr from './overview.tr.json';
import shellEn from './shell.en.json';
import shellTr from './shell.tr.json';
import uiEn from './ui.en.json';
import uiTr from './ui.tr.json';

const en = {
  access: accessEn,
  alerts: alertsEn,
  applications: applicationsEn,
  catalog: catalogEn,
  charts: chartsEn,
  deliveries: deliveriesEn,
  endpoints: endpointsEn,
  lab: labEn,
  messages: messagesEn,
  overview: overviewEn,
  shell: shellEn,
  ui: uiEn,
};

const tr = {
  access: accessTr,
  alerts: alertsTr,
  applications: applicationsTr,
  catalog: catalogTr,
  charts: chartsTr,
  deliveries: deliveriesTr,
  endpoints: endpointsTr,
  lab: labTr,
  messages: messagesTr,
  overview: overviewTr,
  shell: shellTr,
  ui: uiTr,
};

export type Texts = typeof en;

export const TEXTS: Record<Language, Texts> = { en, tr };

declare module 'next-intl' {
  interface AppConfig {
    Locale: Language;
    Messages: Texts;
  }
}
