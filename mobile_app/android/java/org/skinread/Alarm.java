package org.skinread;

import android.app.AlarmManager;
import android.app.Notification;
import android.app.NotificationChannel;
import android.app.NotificationManager;
import android.app.PendingIntent;
import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.media.AudioAttributes;
import android.os.Build;
import android.provider.Settings;

/** Sounds a timer while the screen is locked or the app is stopped. It knows of no patient. */
public final class Alarm extends BroadcastReceiver {
    private static final String CHANNEL = "timers";
    private static final String TEXT = "text";
    private static final int MOST_TIMERS = 64;
    private static final int FLAGS = PendingIntent.FLAG_UPDATE_CURRENT | PendingIntent.FLAG_IMMUTABLE;

    private static NotificationManager notifications(Context context) {
        return context.getSystemService(NotificationManager.class);
    }

    private static boolean mayBeExact(AlarmManager alarms) {
        return Build.VERSION.SDK_INT < Build.VERSION_CODES.S || alarms.canScheduleExactAlarms();
    }

    private static PendingIntent opening(Context context) {
        Intent launch = context.getPackageManager().getLaunchIntentForPackage(context.getPackageName());
        return PendingIntent.getActivity(context, 0, launch, FLAGS);
    }

    /** `moments` are milliseconds since 1970, with commas between. */
    public static void replaceAll(String moments, String text, String channelName) {
        Context context = Bridge.activity();
        NotificationChannel channel = new NotificationChannel(CHANNEL, channelName, NotificationManager.IMPORTANCE_HIGH);
        channel.setSound(
                Settings.System.DEFAULT_ALARM_ALERT_URI,
                new AudioAttributes.Builder().setUsage(AudioAttributes.USAGE_ALARM).build());
        channel.enableVibration(true);
        notifications(context).createNotificationChannel(channel);

        AlarmManager alarms = context.getSystemService(AlarmManager.class);
        String[] times = moments.isEmpty() ? new String[0] : moments.split(",");
        Intent intent = new Intent(context, Alarm.class).putExtra(TEXT, text);
        for (int number = 0; number < MOST_TIMERS; number++) {
            int flags = number < times.length ? FLAGS : PendingIntent.FLAG_NO_CREATE | PendingIntent.FLAG_IMMUTABLE;
            PendingIntent ring = PendingIntent.getBroadcast(context, number, intent, flags);
            if (ring == null) {
                break;
            } else if (number >= times.length) {
                alarms.cancel(ring);
                ring.cancel();
            } else if (mayBeExact(alarms)) {
                alarms.setAlarmClock(new AlarmManager.AlarmClockInfo(Long.parseLong(times[number]), opening(context)), ring);
            } else {
                alarms.setAndAllowWhileIdle(AlarmManager.RTC_WAKEUP, Long.parseLong(times[number]), ring);
            }
        }
    }

    public static boolean willSound() {
        Context context = Bridge.activity();
        NotificationChannel channel = notifications(context).getNotificationChannel(CHANNEL);
        return notifications(context).areNotificationsEnabled()
                && (channel == null || channel.getImportance() >= NotificationManager.IMPORTANCE_DEFAULT)
                && mayBeExact(context.getSystemService(AlarmManager.class));
    }

    public static void silence() {
        notifications(Bridge.activity()).cancelAll();
    }

    @Override
    public void onReceive(Context context, Intent intent) {
        Notification notification = new Notification.Builder(context, CHANNEL)
                .setSmallIcon(android.R.drawable.ic_lock_idle_alarm)
                .setContentTitle(intent.getStringExtra(TEXT))
                .setCategory(Notification.CATEGORY_ALARM)
                .setVisibility(Notification.VISIBILITY_PUBLIC)
                .setContentIntent(opening(context))
                .setAutoCancel(true)
                .setTimeoutAfter(5 * 60 * 1000)
                .build();
        notification.flags |= Notification.FLAG_INSISTENT;
        notifications(context).notify(1, notification);
    }
}
