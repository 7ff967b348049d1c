// A service worker with one job: touching a notification brings the table back.
self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  const tabs = self.clients.matchAll({ type: "window", includeUncontrolled: true });
  event.waitUntil(tabs.then(([latest]) => latest?.focus()));
});
