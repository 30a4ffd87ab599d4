// Hands control back to an LMS, after registering or after choosing an assignment.
(() => {
  "use strict";
  document.querySelector("[data-lti-submit]")?.submit();
  if (document.querySelector("[data-lti-close]")) {
    (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
  }
})();
