import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.*;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;

/** A driver that takes the executors that the tests start. Spark's own cluster always serves web pages. */
public class OwnExecutors implements ExternalClusterManager {
    public boolean canCreate(String master) {
        return master.equals("own-executors");
    }

    public TaskScheduler createTaskScheduler(SparkContext context, String master) {
        return new TaskSchedulerImpl(context);
    }

    public SchedulerBackend createSchedulerBackend(SparkContext context, String master, TaskScheduler scheduler) {
        return new CoarseGrainedSchedulerBackend((TaskSchedulerImpl) scheduler, context.env().rpcEnv());
    }

    public void initialize(TaskScheduler scheduler, SchedulerBackend backend) {
        ((TaskSchedulerImpl) scheduler).initialize(backend);
    }
}
