import accessEn from './access.en.json';
import accessTr from './access.tr.json';
import alertsEn from './alerts.en.json';
import alertsTr from './alerts.tr.json';
import applicationsEn from './applications.en.json';
import applicationsTr from './applications.tr.json';
import auditEn from './audit.en.json';
import auditTr from './audit.tr.json';
import backlogEn from './backlog.en.json';
import backlogTr from './backlog.tr.json';
import brandingEn from './branding.en.json';
import brandingTr from './branding.tr.json';
import catalogEn from './catalog.en.json';
import catalogTr from './catalog.tr.json';
import chartsEn from './charts.en.json';
import chartsTr from './charts.tr.json';
import credentialsEn from './credentials.en.json';
import credentialsTr from './credentials.tr.json';
import deliveriesEn from './deliveries.en.json';
import deliveriesTr from './deliveries.tr.json';
import deliveryEn from './delivery.en.json';
import deliveryTr from './delivery.tr.json';
import endpointsEn from './endpoints.en.json';
import endpointsTr from './endpoints.tr.json';
import healthEn from './health.en.json';
import healthTr from './health.tr.json';
import hooksEn from './hooks.en.json';
import hooksTr from './hooks.tr.json';
import labEn from './lab.en.json';
import labTr from './lab.tr.json';
import messagesEn from './messages.en.json';
import messagesTr from './messages.tr.json';
import operationalEn from './operational.en.json';
import operationalTr from './operational.tr.json';
import overviewEn from './overview.en.json';
import overviewTr from './overview.tr.json';
import receiverEn from './receiver.en.json';
import receiverTr from './receiver.tr.json';
import recoveryEn from './recovery.en.json';
import recoveryTr from './recovery.tr.json';
import retractionsEn from './retractions.en.json';
import retractionsTr from './retractions.tr.json';
import shapingEn from './shaping.en.json';
import shapingTr from './shaping.tr.json';
import shellEn from './shell.en.json';
import shellTr from './shell.tr.json';
import type { Language } from './translator';
import uiEn from './ui.en.json';
import uiTr from './ui.tr.json';

const en = {
  access: accessEn,
  alerts: { ...alertsEn, ...hooksEn },
  applications: applicationsEn,
  audit: auditEn,
  branding: brandingEn,
  catalog: { ...catalogEn, ...backlogEn },
  charts: chartsEn,
  credentials: credentialsEn,
  deliveries: { ...deliveriesEn, ...deliveryEn },
  endpoints: { ...endpointsEn, ...healthEn, ...recoveryEn },
  lab: labEn,
  messages: messagesEn,
  operational: operationalEn,
  overview: overviewEn,
  receiver: receiverEn,
  shaping: shapingEn,
  retractions: retractionsEn,
  shell: shellEn,
  ui: uiEn,
};

const tr = {
  access: accessTr,
  alerts: { ...alertsTr, ...hooksTr },
  applications: applicationsTr,
  audit: auditTr,
  branding: brandingTr,
  catalog: { ...catalogTr, ...backlogTr },
  charts: chartsTr,
  credentials: credentialsTr,
  deliveries: { ...deliveriesTr, ...deliveryTr },
  endpoints: { ...endpointsTr, ...healthTr, ...recoveryTr },
  lab: labTr,
  messages: messagesTr,
  operational: operationalTr,
  overview: overviewTr,
  receiver: receiverTr,
  shaping: shapingTr,
  retractions: retractionsTr,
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
